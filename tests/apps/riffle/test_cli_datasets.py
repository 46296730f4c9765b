"""info, verify, drop, compact and report."""

import numpy as np
from cli_model import assert_rows, schema_of, strict_json


def info(riffle, path):
    return strict_json(riffle("info", path, "--json").stdout)


def test_info_json_describes_the_dataset(riffle, sample):
    facts = info(riffle, sample.path)
    assert (facts["format_version"], facts["key"], facts["id"]) == (2, "energy", "id")
    schema = ",".join("{name}:{type}{unit}".format(**field) for field in facts["fields"])
    assert schema == schema_of(sample.steps[0].dtype)
    assert [step["step"] for step in facts["steps"]] == list(sample.steps)
    for step in facts["steps"]:
        assert step["records"] == len(sample.steps[step["step"]]) == sum(step["owner_records"])
        assert (step["key_min"], step["key_max"]) == ("-Infinity", "Infinity")
        assert (step["ranks"], step["placement"], step["unrouted_records"]) == (3, "pointer", 0)
        assert 0 < step["shuffled_bytes"] < step["stored_bytes"]
        assert step["rounds"] >= 1 and step["renegotiations"] >= 0 and np.isfinite(step["time"])


def test_info_json_keeps_its_shape_at_the_edges(riffle, keys_only, odd_sample):
    facts = info(riffle, keys_only.path)
    assert facts["id"] is None
    found = [(step["key_min"], step["key_max"], step["owner_records"]) for step in facts["steps"]]
    assert found == [(0.1, 2.5, [2]), (None, None, [1]), (None, None, [0])]
    assert info(riffle, odd_sample.path)["steps"][0]["key_max"] == 2**64 - 1


def test_a_name_that_is_not_utf8_breaks_no_output(riffle, write_sample, tmp_path):
    latin = write_sample({0: np.ones(1, [("k", "<f4"), ("\udcb5m", "<f4")])}, "--key", "k")
    assert info(riffle, latin.path)["fields"][1]["name"] == "\ufffdm"
    assert "?m" in riffle("info", latin.path).stdout
    riffle("query", latin.path, "-o", tmp_path / "rows.npy")
    assert np.load(tmp_path / "rows.npy").dtype.names[2] == "µm"


def test_info_text_has_a_line_for_each_field_and_step(riffle, sample):
    lines = [line.split() for line in riffle("info", sample.path).stdout.splitlines()]
    assert lines[0][1:5] == ["3", "steps,", "7,500", "records,"]
    starts = [line[:3] for line in lines]
    assert ["energy", "f32", "[key]"] in starts and ["id", "u64", "[id]"] in starts
    steps = [(line[0], line[2]) for line in lines[-3:]]
    assert steps == [("0", "3,000"), ("100", "2,000"), ("250", "2,500")]


def test_info_shows_the_steps_beside_a_lost_one(riffle, damaged):
    for file in damaged.log.parent.iterdir():
        file.unlink()
    result = riffle("info", damaged.path, "--json", status=1)
    assert sorted("error" in step for step in strict_json(result.stdout)["steps"]) == [0, 0, 1]
    assert damaged.log.parent.name in result.stderr
    assert riffle("info", damaged.path, status=1).stdout.count("unreadable") == 1


def test_verify_passes_an_intact_dataset(riffle, sample):
    result = riffle("verify", sample.path)
    assert "intact: 3 steps, 7,500 records" in result.stdout
    assert result.stderr == ""
    assert "1 step, 2,000 records" in riffle("verify", sample.path, "--step", 100).stdout


def test_verify_names_the_damaged_file(riffle, damaged):
    result = riffle("verify", damaged.path, status=1)
    assert damaged.log.name in result.stdout
    assert "is damaged" in result.stderr


def test_a_query_fails_on_damage_unless_told_to_skip_it(riffle, damaged, sample):
    assert damaged.log.name in riffle("query", damaged.path, status=1).stderr
    result = riffle("query", damaged.path, "--skip-damaged", "--explain")
    *messages, explanation = result.stderr.splitlines()
    assert damaged.log.name in messages[0] and "lacks up to" in messages[-1]
    left = set(result.stdout.splitlines())
    everything = set(riffle("query", sample.path).stdout.splitlines())
    assert left < everything
    assert len(everything - left) <= strict_json(explanation)["lost_records"] < len(left)


def test_a_lost_catalog_is_rebuilt(riffle, copy):
    (catalog,) = copy.path.glob("catalog*")
    catalog.unlink()
    assert "--rebuild-catalog" in riffle("query", copy.path, status=1).stderr
    assert "3 steps" in riffle("verify", copy.path, "--rebuild-catalog").stderr
    assert_rows(riffle("query", copy.path).stdout, copy.rows())


def test_drop_removes_only_the_chosen_steps(riffle, copy):
    for mistake, status in ([], 2), (["--step", ""], 2), (["--step", ":"], 2), (["--step", 5], 1):
        riffle("drop", copy.path, *mistake, status=status)
    assert "dropped step 100 " in riffle("drop", copy.path, "--step", 100).stdout
    assert_rows(riffle("query", copy.path).stdout, copy.rows(steps=[0, 250]))
    assert "dropped 2 steps" in riffle("drop", copy.path, "--step", "all").stdout
    assert info(riffle, copy.path)["steps"] == []


def test_drop_names_the_steps_of_a_list(riffle, copy):
    for unset in "0,:", "0,", "::50", " : ":
        assert "names no step" in riffle("drop", copy.path, "--step", unset, status=2).stderr
    assert "2 steps, 0 and 250, and" in riffle("drop", copy.path, "--step", "0:250:125").stdout
    assert_rows(riffle("query", copy.path).stdout, copy.rows(steps=[100]))


def test_compact_writes_a_sorted_copy(riffle, sample, tmp_path):
    out = tmp_path / "sorted.riffle"
    assert "\r" not in riffle("compact", sample.path, "-o", out, "--step", "100:").stderr
    assert_rows(riffle("query", out).stdout, sample.rows(steps=[100, 250]))
    assert {step["placement"] for step in info(riffle, out)["steps"]} == {"sorted"}

    assert str(out) in riffle("compact", sample.path, "-o", out, status=1).stderr
    riffle("compact", sample.path, "-o", out, "--step", 0, "--if-exists", "append")
    assert_rows(riffle("query", out).stdout, sample.rows())


def test_a_terminal_shows_progress_and_then_clears_it(on_terminal, sample, tmp_path):
    text = on_terminal("stderr", "compact", sample.path, "-o", tmp_path / "sorted.riffle")
    assert "Compacting [" in text and "\r\x1b[Kriffle: wrote" in text


def test_report_writes_a_page(riffle, sample, tmp_path):
    riffle("report", sample.path, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<svg" in page and "energy" in page
