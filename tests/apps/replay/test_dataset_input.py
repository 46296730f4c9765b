"""A Riffle dataset as the input: what a copy keeps, what can be chosen anew, and refusals."""

import contextlib
import copy
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

FIELDS = [("energy", "f4"), ("id", "u8"), ("ux", "f4"), ("x", "f8"), ("w", "i2"), ("tag", "S5")]
SCHEMA = "energy:f32:eV,id:u64,ux:f32,x:f64:m,w:i16,tag:bytes5"
CHOICES = ("weight", "index", "layout", "compression", "precision")


def particles(step, count):
    random = np.random.default_rng(step)
    records = np.frombuffer(random.bytes(count * np.dtype(FIELDS).itemsize), FIELDS).copy()
    # Ties and NaN are so many that the shares of three ranks begin among them.
    records["energy"] = random.choice([np.nan, 1, 2.5, -np.inf], count, p=[0.4, 0.4, 0.1, 0.1])
    records["ux"] = random.normal(size=count)
    records["x"] = random.uniform(-9, 9, count)
    return records


def to_bits(values, bits):
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.rint(np.ldexp(fraction, bits + 1)), exponent - bits - 1)


def stored(step, count):
    """The columns of `particles` under ux:10bits,x:0.001."""
    records = particles(step, count)
    columns = {name: records[name] for name in records.dtype.names}
    return {**columns, "ux": to_bits(records["ux"], 10), "x": np.rint(records["x"] * 512) / 512 + 0}


MODEL = {step: stored(step, count) for step, count in {1: 9000, 2: 2, 3: 0, 4: 700}.items()}


@pytest.fixture(scope="module")
def original(tmp_path_factory, replay):
    folder = tmp_path_factory.mktemp("original")
    for step, columns in MODEL.items():
        particles(step, len(columns["id"])).tofile(folder / f"ion.{step}.0")
    options = ("--id", "id", "--weight", "w", "--layout", "columns", "--compression", "packed")
    rounding = ("--precision", "ux:10bits,x:0.001")
    replay(2, folder, "--schema", SCHEMA, *options, *rounding, "-o", folder / "in.riffle")
    return folder / "in.riffle"


def dataset_at(path, like):
    other = copy.copy(like)
    other.path = path
    return other


@pytest.fixture
def source(original, dataset, tmp_path):
    return dataset_at(shutil.copytree(original, tmp_path / "in.riffle"), dataset)


def choices(dataset):
    """The key, the id and the other choices, which all steps must share."""
    info = dataset.info()
    (shared,) = {tuple(step.get(name) for name in CHOICES) for step in info["steps"]}
    return (info["key"], info["id"], *shared)


def description(dataset):
    info = dataset.info()
    facts = ("step", "time", "records", "attributes")
    steps = [[step[name] for name in facts] for step in info["steps"]]
    return info["key"], info["id"], info["fields"], info["attributes"], steps


def files_of(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_copy_keeps_everything(source, dataset, ranks):
    assert "note" not in dataset.write(ranks, source.path).stderr
    dataset.assert_holds(MODEL)
    assert description(dataset) == description(source)
    assert dataset.info()["attributes"]["input_format"] == "headerless"
    assert choices(dataset) == choices(source)
    sizes = [each.info()["steps"][0]["stored_bytes"] for each in (dataset, source)]
    assert sizes[0] < 1.05 * sizes[1]


def test_a_rounded_field_becomes_the_key(source, dataset):
    options = ("--key", "ux", "--layout", "rows", "--id", "none", "--weight", "none")
    notes = dataset.write(3, source.path, *options, "--index", "none").stderr
    assert "'ux' was rounded to 10bits; the copy has the same values" in notes
    dataset.assert_holds(MODEL)
    assert choices(dataset) == ("ux", None, None, None, "rows", "packed", "x:0.001")


def test_a_new_precision_a_definition_and_appending(source, dataset):
    options = ("--precision", "ux:4bits", "--define", "twice=2*x")
    notes = dataset.write(1, source.path, *options, "--key", "twice", "--step", ":2").stderr
    assert "--precision rounds those values again" in notes
    dataset.write(3, source.path, *options, "--step", "last", "--if-exists", "append")
    changed = {
        step: {**old, "ux": to_bits(old["ux"], 4), "twice": 2 * old["x"]}
        for step, old in MODEL.items()
        if step != 3
    }
    dataset.assert_holds(changed)
    assert choices(dataset) == ("twice", "id", "w", None, "columns", "packed", "ux:4bits,x:0.001")


def test_steps_that_differ(source, dataset, tmp_path):
    records = particles(5, 100)
    records.tofile(tmp_path / "ion.5.0")
    options = ("--if-exists", "append", "--weight", "ux", "--precision", "x:0.001")
    source.write(1, tmp_path / "ion.5.0", "--schema", SCHEMA, *options)
    notes = dataset.write(2, source.path).stderr
    assert "differ in their weight, and all get that of step 5: ux" in notes
    assert "'ux' was rounded in some steps" in notes
    dataset.assert_holds({**MODEL, 5: {**stored(5, 100), "ux": records["ux"]}})
    assert choices(dataset) == ("energy", "id", "ux", None, "rows", "auto", "x:0.001")


def test_the_index_is_chosen_and_kept(source, dataset, tmp_path):
    dataset.write(2, source.path, "--index", "ux,x")
    again = dataset_at(tmp_path / "again.riffle", dataset)
    again.write(1, dataset.path)
    again.assert_holds(MODEL)
    assert [step["index"] for step in again.info()["steps"]] == ["ux,x"] * len(MODEL)
    options = "--index", "w", "--precision", "none", "--if-exists", "overwrite"
    notes = again.write(1, dataset.path, *options).stderr
    assert "the input's, which is ux,x" in notes and "shows no precision" in notes


def test_format_1_is_brought_up_to_date(source_dir, dataset, riffle, tmp_path):
    def records(path):
        riffle("query", path, "-o", tmp_path / "rows.npy")
        return sorted(row.tobytes() for row in np.load(tmp_path / "rows.npy"))

    goldens = [dataset_at(path, dataset) for path in source_dir.glob("tests/golden/*.riffle")]
    old = [golden for golden in goldens if golden.info()["format_version"] == 1]
    assert len(old) >= 7
    for golden in old:
        new = dataset_at(tmp_path / golden.path.name, dataset)
        new.write(3, golden.path)
        riffle("verify", new.path)
        info = new.info()
        assert {each["format_version"] for each in (info, *info["steps"])} == {2}
        assert description(new) == description(golden)
        assert records(new.path) == records(golden.path), golden.path


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("in.riffle -o link/ --if-exists overwrite", "into itself"),
        ("link -o new/../in.riffle --if-exists append", "into itself"),
        ("view -o in.riffle --if-exists overwrite", "its steps are links"),
        ("view in.riffle -o out", "must be the only input"),
        ("in.riffle --schema energy:f32 -o out", "--schema is for other formats"),
        ("in.riffle --species ion -o out", "--species is for other formats"),
        ("link/catalog -o out", "is a part of the dataset"),
        ("in.riffle/{step}/ -o out", "is a part of the dataset"),
    ],
)
def test_wrong_usage_changes_nothing(source, replay, tmp_path, arguments, cause):
    (tmp_path / "link").symlink_to(source.path)
    (tmp_path / "view").mkdir()
    for entry in source.path.iterdir():
        (tmp_path / "view" / entry.name).symlink_to(entry)
    before = files_of(tmp_path)
    step = next(source.path.glob("step-1.*")).name
    result = replay(2, *arguments.format(step=step).split(), cwd=tmp_path, status=2)
    assert result.stderr.count(cause) == 1
    assert files_of(tmp_path) == before


def test_a_damaged_catalog(source, dataset):
    (source.path / "catalog").write_bytes(b"")
    assert "--rebuild-catalog" in dataset.refuse(2, source.path)
    assert not dataset.path.exists()


def test_damaged_steps_are_left_out(source, dataset):
    log = next(source.path.glob("step-1.*/log-1"))
    data = bytearray(log.read_bytes())
    data[len(data) // 4] ^= 1
    log.write_bytes(data)
    next(source.path.glob("step-2.*/manifest")).unlink()
    message = dataset.refuse(3, source.path)
    assert "step 1 is left out" in message and str(log) in message and "1 more" in message
    dataset.assert_holds({step: MODEL[step] for step in (3, 4)})


def test_a_step_that_is_replaced_meanwhile(source, original, dataset, mpirun, bin_dir, tmp_path):
    # With its output to a full pipe, the replay waits after its first step.
    os.mkfifo(tmp_path / "pipe")
    pipe = os.open(tmp_path / "pipe", os.O_RDWR | os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(pipe, bytes(4096))
    redirect = ("sh", "-c", 'exec "$@" >"$0"', tmp_path / "pipe")
    command = (bin_dir / "riffle-replay", source.path, "-o", dataset.path)
    with ThreadPoolExecutor() as pool:
        job = pool.submit(mpirun, 2, *redirect, *command, status=1)
        while not (dataset.path.exists() or job.done()):
            time.sleep(0.01)
        source.write(1, original, "--step", 2, "--if-exists", "append")
        os.read(pipe, 1 << 20)
    os.close(pipe)
    assert "step 2 is left out: it was replaced" in job.result().stderr
    dataset.assert_holds({step: MODEL[step] for step in (1, 3, 4)})


def test_a_dataset_among_dumps_is_passed_over(source, dataset, tmp_path):
    np.save(tmp_path / "p.7.0.npy", np.arange(3.0))
    (tmp_path / "catalog").write_text("the runs of this week\n")
    dataset.write(2, tmp_path)
    dataset.assert_holds({7: {"value": np.arange(3.0)}})
