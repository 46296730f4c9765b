"""The writer's arguments, conversions and errors, with this process as the only rank."""

import array
import contextlib
import re
import resource
import signal
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import writing  # noqa: F401

import riffle

FIELDS = {"energy": "f4", "id": "u8"}
REFUSALS = (TypeError, riffle.InvalidArgumentError)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "é.riffle"


def write(path, fields, *records, **columns):
    with riffle.create(path, fields, key="k") as writer, writer.step(0) as step:
        step.append(*records, **columns)
    return riffle.open(path).query()


@pytest.mark.parametrize("kind, values, stored", [
    ("f8", np.array([0.1, np.inf], "f4"), [float(np.float32(0.1)), np.inf]),
    ("f4", np.array([1.5, 2], ">f4"), [1.5, 2]),
    ("f4", np.array([2**24, -3]), [2**24, -3]),
    ("f4", [0.5, np.nan], [0.5, np.nan]),
    ("f4", np.float32(0.1), [np.float32(0.1)] * 2),
    ("f4", np.float64(0.25), [0.25] * 2),
    ("u8", np.array([0, 2**63 - 1]), [0, 2**63 - 1]),
    ("u8", [1, 2**64 - 1], [1, 2**64 - 1]),
    ("u8", 2**64 - 1, [2**64 - 1] * 2),
    ("u1", np.array([True, False]), [1, 0]),
    ("?", np.array([True, False]), [1, 0]),
    ("f8", np.frombuffer(b"." + np.array([1.5, 2]).tobytes(), offset=1)[::-1], [2, 1.5]),
    ("i2", array.array("q", [1, -2]), [1, -2]),
    ("i2", np.ma.array([1, 2]), [1, 2]),
    ("S3", np.array([b"a", b"bc"]), [b"a", b"bc"]),
    ("S3", np.array([b"a", b"abc"], "S9"), [b"a", b"abc"]),
    ("S3", "é", ["é".encode()] * 2),
    ("V3", np.array([b"a\0b", b"xyz"], "V3"), [b"a\0b", b"xyz"]),
])
def test_values_that_convert_exactly(out, kind, values, stored):
    rows = write(out, {"k": "i4", "v": kind}, k=[0, 1], v=values)
    assert rows["v"].tobytes() == np.array(stored, kind).tobytes()


@pytest.mark.parametrize("kind, values, message", [
    ("f4", np.zeros(2), 'cannot hold every float64; change its type, or convert the values with'),
    ("i8", np.zeros(2), "cannot hold every float64"),
    ("f8", np.zeros(2, complex), "cannot hold every complex128"),
    ("i8", np.zeros(2, "M8[s]"), "cannot hold every datetime64"),
    ("f4", 0.1, "cannot hold 0.1 exactly"),
    ("f4", 1e300, "float32"),
    ("i4", [1, 1.5], "cannot hold 1.5 exactly"),
    ("i4", [1, np.nan], "NaN"),
    ("f8", np.array([0, 2**53 + 1]), "cannot hold 9007199254740993"),
    ("f8", [0.5, 2**53 + 1], "cannot hold 9007199254740993"),
    ("f8", np.array([0, 2**63 - 1]), "cannot hold 9223372036854775807"),
    ("u8", np.array([0, -1]), "cannot hold -1"),
    ("u8", -1, "uint64"),
    ("i8", np.array([0, 2**63], "u8"), "cannot hold 9223372036854775808"),
    ("u1", np.array([0, 256]), "cannot hold 256"),
    ("f8", ["1", "2"], "must hold numbers, not '1'"),
    ("f8", None, "must hold numbers, not None"),
    ("f8", np.ma.array([1.0, 2.0], mask=[0, 1]), "has masked values"),
    ("f8", np.zeros((2, 3)), "has the shape (2, 3)"),
    ("f8", np.zeros(3), "'k' has 2, 'v' has 3"),
    ("S3", [b"a", b"abcd"], "too few for b'abcd'"),
    ("S8", np.zeros(2), "must hold bytes or texts"),
])
def test_values_that_would_change_are_refused(out, kind, values, message):
    with pytest.raises(REFUSALS, match=re.escape(message)) as raised:
        write(out, {"k": "i4", "v": kind}, k=[0, 1], v=values)
    assert "'v'" in str(raised.value)
    assert riffle.open(out).steps.size == 0


@pytest.mark.parametrize("records, more, message", [
    ({"k": [1], "w": [1]}, {}, "lack the fields ['v'] and have the columns ['w']"),
    ({"k": [1], "v": [1]}, {"v": 1}, "['v'] both in the records and by keyword"),
    ({"k": 1, "v": 1}, {}, "every field is a constant"),
    (np.zeros((3, 2)), {}, "a structured array or a DataFrame, not ndarray"),
])
def test_records_of_the_wrong_form(out, records, more, message):
    with pytest.raises(REFUSALS, match=re.escape(message)):
        write(out, {"k": "i4", "v": "i4"}, records, **more)


def test_a_data_frame(out):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"v": ["b", "a"], "k": [2.0, 1.0]}, index=[7, 3])
    rows = write(out, {"k": "f8", "v": "S1", "w": "i1"}, frame, w=5)
    assert [rows[name].tolist() for name in "kvw"] == [[1, 2], [b"a", b"b"], [5, 5]]


def test_a_data_frames_types_as_fields(out):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"k": [1, np.nan], "alive": [True, False]})
    rows = write(out, frame.dtypes, frame)
    np.testing.assert_equal([rows["k"], rows["alive"]], [[1, np.nan], [1, 0]])


@pytest.mark.parametrize("block_fails", [False, True])
def test_an_append_on_another_thread_never_reaches_the_next_step(out, block_fails):
    began, next_step_began = threading.Event(), threading.Event()

    class Slow:
        def __array__(self, *args, **kwargs):
            began.set()
            next_step_began.wait(60 if block_fails else 0.2)
            return np.array([7.0])

    with riffle.create(out, {"k": "f8"}, key="k") as writer, ThreadPoolExecutor() as pool:
        with contextlib.suppress(KeyError), writer.step(0) as step:
            appended = pool.submit(step.append, k=Slow())
            began.wait()
            if block_fails:
                raise KeyError
        with writer.step(1):
            next_step_began.set()
            assert isinstance(appended.exception(), riffle.OutOfOrderError) == block_fails
    assert riffle.open(out).info()["records"].tolist() == ([0] if block_fails else [1, 0])


@pytest.mark.parametrize("id_type, form, most_bytes", [
    ("u8", np.asarray, 50_000), ("u8", memoryview, 50_000), ("i8", np.asarray, 5_000_000)
])
def test_arrays_are_not_copied_and_conversions_go_in_pieces(out, id_type, form, most_bytes):
    count = 1_000_000
    table = np.arange(3.0 * count).reshape(count, 3)
    ids = np.arange(count, dtype=id_type)
    with riffle.create(out, {"x": "f8", "id": "u8", "w": "f8"}, key="x") as writer:
        with writer.step(0) as step:
            tracemalloc.start()
            step.append(x=table[:, 1], id=form(ids), w=2.0)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    assert peak < most_bytes
    rows = riffle.open(out).query()
    assert (rows["x"] == table[:, 1]).all() and (rows["id"] == ids).all() and (rows["w"] == 2).all()


def test_attributes_and_facts(out):
    given = {"name": "é", "n": 2**64 - 1, "dt": 0.1, "on": True, "box": [1, 2.5]}
    with riffle.create(out, FIELDS, key="energy", attributes=given) as writer:
        with writer.step(7, attributes={"a": np.arange(6, dtype=">i2")[::2]}) as step:
            step.append(energy=[1, 2], id=0)
            step.set_attributes({"b": np.float32(0.5)})
        writer.set_attributes({"late": -1})
    dataset = riffle.open(out)
    np.testing.assert_equal(dataset.attributes, {**given, "late": -1})
    np.testing.assert_equal(dataset.step_attributes(7), {"a": [0, 2, 4], "b": 0.5})
    np.testing.assert_equal(step.info, dataset.step_info(7))
    assert dataset.times.tolist() == [7]


def test_options_as_python_values(out, tmp_path):
    (tmp_path / "stage").mkdir()
    with riffle.create(
        out, [("k", "f4", "J"), ("x", float), ("u", "f4"), ("w", "f4")], key="k", index=["x", "u"],
        weight="w", precision={"x": 0.5, "u": "4bits"}, placement="hybrid", hot=(2, None),
        memory=8 << 20, layout="columns", stage=tmp_path / "stage", threads=None,
    ) as writer:
        with writer.step(0) as step:
            step.append(k=[1, 3], x=[10.3, 20.1], u=1 + 2**-10, w=1)
    dataset = riffle.open(out)
    rows = dataset.query()
    assert 0 < abs(rows["x"] - [10.3, 20.1]).max() <= 0.5 and rows["u"].tolist() == [1, 1]
    assert (step.info["placement"], step.info["layout"]) == ("hybrid", "columns")
    assert step.info["staged_bytes"] > 0 and step.info["index_stored_bytes"] > 0
    assert dataset.fields == writer.fields and dataset.fields["k"].unit == "J"


def test_asynchronous_steps_wait_and_a_restart(out):
    def steps():
        return riffle.open(out).steps.tolist()

    with riffle.create(out, FIELDS, key="energy", asynchronous=True, steps_per_commit=9) as writer:
        for number in range(3):
            with writer.step(number) as step:
                step.append(energy=[number], id=0)
        assert steps() == []
        writer.wait()
        assert steps() == [0, 1, 2]
    fields = riffle.open(out).fields
    with pytest.raises(FileExistsError):
        riffle.create(out, fields, key="energy")
    with pytest.raises(riffle.MismatchError):
        riffle.create(out, {"energy": "f8"}, key="energy", if_exists="append")
    with riffle.create(out, fields, key="energy", if_exists="append", resume_after=0) as writer:
        with writer.step(5):
            pass
        assert steps() == [0, 5]


@pytest.mark.parametrize("wrong, message", [
    ({"fields": {"energy": "f32"}}, "sizes are in bytes"),
    ({"fields": ["energy"]}, "fields must be a dict"),
    ({"fields": {"energy": "f4", "step": "i4"}}, "step"),
    ({"key": None}, "key"),
    ({"units": {"enrgy": "J"}}, "units names 'enrgy'"),
    ({"layuot": "rows"}, "layout"),
    ({"attributes": {"a": np.eye(2)}}, "attribute 'a' must be"),
    ({"attributes": {"a": [-1, 2**63 + 1]}}, "cannot hold 9223372036854775809"),
    ({"attributes": {"a": np.zeros(1 << 20)}}, "past their limit"),
    ({"abort_after": 0}, "abort_after"),
    ({"comm": 0}, "comm must be"),
])
def test_a_wrong_argument_overwrites_nothing(out, wrong, message):
    write(out, {"k": "i4"}, k=[3])
    with pytest.raises(REFUSALS, match=message):
        riffle.create(out, **{"fields": FIELDS, "key": "energy", "if_exists": "overwrite", **wrong})
    assert riffle.open(out).query()["k"].tolist() == [3]


def test_calls_out_of_order(out):
    with riffle.create(out, FIELDS, key="energy") as writer:
        with pytest.raises(riffle.OutOfOrderError, match="with writer.step"):
            writer.step(0).append(energy=[1], id=1)
        with writer.step(0) as first:
            with pytest.raises(riffle.OutOfOrderError, match="one step at a time"), writer.step(1):
                pass
            with pytest.raises(riffle.OutOfOrderError, match="wait between steps"):
                writer.wait()
            first.append(energy=[1], id=1)
        with writer.step(1), pytest.raises(riffle.OutOfOrderError, match="step 0 is not open"):
            first.append(energy=[1], id=1)
        with pytest.raises(riffle.OutOfOrderError, match="step 2 .* is discarded"), writer.step(2):
            writer.close()
    assert writer.closed
    with pytest.raises(riffle.OutOfOrderError, match="is closed"), writer.step(3):
        pass
    assert riffle.open(out).info()["records"].tolist() == [1, 0]


def test_a_displaced_writer(out):
    with riffle.create(out, FIELDS, key="energy") as writer:
        riffle.create(out, FIELDS, key="energy", if_exists="append").close()
        with pytest.raises(riffle.DisplacedError), writer.step(0):
            pass


def test_a_failed_write_is_raised_when_the_step_ends(out):
    energy = np.random.default_rng(1).random(2_000_000, "f4")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    with riffle.create(out, FIELDS, key="energy", memory="4MiB") as writer:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
        try:
            with pytest.raises(riffle.StorageError, match="step 0 failed on rank 0"):
                with writer.step(0) as step:
                    step.append(energy=energy, id=0)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        with writer.step(1) as step:
            step.append(energy=[1], id=0)
    assert riffle.open(out).steps.tolist() == [1]


def test_reading_loads_no_mpi_and_writing_says_what_it_lacks(run, out):
    write(out, {"k": "i4"}, k=[3])
    program = """if True:
        import sys, riffle
        assert riffle.open(sys.argv[1]).count() == 1
        assert "libmpi" not in open("/proc/self/maps").read()

        def create():
            try:
                riffle.create(sys.argv[1], {"k": "i4"}, key="k")
            except (ImportError, riffle.OutOfOrderError) as error:
                print(error)

        for module in ("mpi4py", "riffle._native_writer"):
            sys.modules[module] = None
            create()
            del sys.modules[module]
            import mpi4py
            mpi4py.rc.initialize = False
        from riffle import _native_writer
        own, _native_writer.world_handle = _native_writer.world_handle, lambda: 1
        create()
        _native_writer.world_handle = own
        create()
    """
    lines = run(sys.executable, "-c", program, out).stdout.splitlines()
    causes = ["pip install mpi4py", "built without MPI", "different MPI", "MPI.Init"]
    assert len(lines) == len(causes) and all(map(str.__contains__, lines, causes)), lines
