import numpy as np
import pytest
from cli_model import assert_rows, assert_same_records, csv_cells, parse_rows, strict_json


def between(low, high):
    return lambda r: (r["energy"] >= np.float32(low)) & (r["energy"] <= np.float32(high))


@pytest.mark.parametrize(
    "options, keep, steps",
    [
        ([], None, None),
        (["--step", "100"], None, [100]),
        (["--step", "last"], None, [250]),
        (["--step", "1:250"], None, [100, 250]),
        (["--step", "all", "--range", "1.5:20"], between(1.5, 20), None),
        (["--range", "-3:-1"], between(-3, -1), None),
        (["--range=-3:"], between(-3, np.inf), None),
        (["--range", ":0"], between(-np.inf, 0), None),
        (["--range", "1e30:2e30"], between(1e30, 2e30), None),
        (["--where", "x > 0 and cell <= 2"], lambda r: (r["x"] > 0) & (r["cell"] <= 2), None),
        (["--memory", "4MiB", "--threads", "3"], None, None),
    ],
)
def test_rows_and_count_match_the_model(riffle, sample, options, keep, steps):
    expected = sample.rows(keep, steps)
    result = riffle("query", sample.path, *options)
    assert_rows(result.stdout, expected)
    assert result.stderr == ""
    assert riffle("query", sample.path, *options, "--count").stdout == f"{len(expected)}\n"


def test_fields_choose_and_order_the_columns(riffle, sample):
    times = strict_json(riffle("info", sample.path, "--json").stdout)["steps"]
    text = riffle("query", sample.path, "--step", 100, "--fields", "id, time,step").stdout
    rows = parse_rows(text, np.dtype([("id", "<u8"), ("time", "<f8"), ("step", "<i8")]))
    assert sorted(rows["id"]) == sorted(sample.steps[100]["id"])
    assert set(zip(rows["step"], rows["time"])) == {(100, times[1]["time"])}


def test_limit_is_a_total(riffle, sample):
    everything = riffle("query", sample.path).stdout.splitlines()
    assert riffle("query", sample.path, "--limit", 3500).stdout.splitlines() == everything[:3501]
    assert riffle("query", sample.path, "--limit", 0).stdout.splitlines() == everything[:1]


def test_unordered_keeps_the_steps_in_order(riffle, sample):
    assert_rows(riffle("query", sample.path, "--unordered").stdout, sample.rows(), order=["step"])


def test_shards_divide_the_rows(riffle, sample):
    expected = sample.rows(between(0, 50))
    parts = []
    for index in range(3):
        command = ["query", sample.path, "--range", "0:50", "--shard", f"{index}/3"]
        parts.append(parse_rows(riffle(*command).stdout, expected.dtype))
        assert int(riffle(*command, "--count").stdout) == len(parts[-1]) > 0
    assert_same_records(np.concatenate(parts), expected)


def test_floats_have_no_digit_to_spare(riffle, sample):
    def digits(text):
        return text.lstrip("-").split("e")[0].replace(".", "").strip("0")

    cells = csv_cells(riffle("query", sample.path, "--fields", "energy,x").stdout)[1:]
    for energy, x in cells:
        assert digits(energy) == digits(str(np.float32(energy)))
        assert digits(x) == digits(repr(float(x)))
    assert {"nan", "inf", "-inf"} < {energy for energy, _ in cells}


def test_a_printed_key_finds_its_record(riffle, sample):
    top = riffle("top", sample.path, "-n", 2, "--step", 0).stdout.splitlines()
    key = top[2].split(",")[1]
    found = riffle("query", sample.path, "--step", 0, "--range", f"{key}:{key}").stdout
    assert found.splitlines()[1:] == top[2:]


def test_integer_keys_are_exact(riffle, odd_sample):
    text = riffle("query", odd_sample.path, "--range", f"{2**64 - 2}:", "--fields", "serial").stdout
    assert text == f"serial\n{2**64 - 2}\n{2**64 - 1}\n"


def test_bytes_stay_text(riffle, odd_sample):
    text = riffle("query", odd_sample.path, "--fields", "note", text=False).stdout.decode()
    notes = ["plain", "a\r\nb", " pad ", "µm", "'=1+1", "-1", "0xff0001000000", "0x610062000000"]
    assert csv_cells(text)[1:] == [[note] for note in notes]


def test_an_empty_text_is_not_a_blank_line(riffle, sample):
    cells = csv_cells(riffle("query", sample.path, "--fields", "tag").stdout)[1:]
    assert sorted(tag.encode() for (tag,) in cells) == sorted(sample.rows()["tag"])


def test_explain_counts_the_opening_too(riffle, sample):
    def explain(*options):
        result = riffle("query", sample.path, "--explain", *options)
        assert result.stderr.count("\n") == 1
        return strict_json(result.stderr)

    nothing, everything = explain("--limit", 0), explain()
    assert (nothing["rows"], everything["rows"]) == (0, len(sample.rows()))
    for counter in "bytes_read", "reads", "files_opened":
        assert 0 < nothing[counter] < everything[counter]


@pytest.mark.parametrize("mode", [[], ["--count"]])
def test_batch_counts_and_times_each_query(riffle, sample, mode):
    batch = "2,1,2\n0,-3,-1\n1,,0\n2,1e30,1e31\n"
    queries = [(2, 250, 1, 2), (0, 0, -3, -1), (1, 100, -np.inf, 0), (2, 250, 1e30, 1e31)]
    counts = [len(sample.rows(between(low, high), [step])) for _, step, low, high in queries]

    result = riffle("query", sample.path, "--batch", "-", "--explain", *mode, input=batch)
    header, *cells = csv_cells(result.stdout)
    assert header == ["epoch", "step", "min", "max", "count", "seconds"]
    assert [tuple(map(float, row[:4])) for row in cells] == queries
    assert [int(row[4]) for row in cells] == counts
    assert all(float(row[5]) > 0 for row in cells)
    assert strict_json(result.stderr)["rows"] == sum(counts)


def test_batch_opens_a_file_once(riffle, sample):
    def files_opened(batch):
        result = riffle("query", sample.path, "--batch", "-", "--explain", input=batch)
        return strict_json(result.stderr)["files_opened"]

    assert files_opened("0,1,2\n" * 20) == files_opened("0,1,2\n")
