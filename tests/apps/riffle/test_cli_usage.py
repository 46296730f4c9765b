"""Help, mistakes, and standard output that cannot be written."""

import os
import re
import shlex

import pytest

COMMANDS = "info query top hist quantile stats track verify drop compact report".split()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_parse(riffle, command, tmp_path):
    assert f"\n  {command} " in riffle("--help").stdout
    examples = re.findall(rf"riffle ({command} [^|\n]*)", riffle(command, "-h").stdout)[1:]
    assert examples
    for example in examples:
        assert "run.riffle" in riffle(*shlex.split(example), cwd=tmp_path, status=1).stderr


def test_help_is_also_a_command(riffle):
    assert riffle("help").stdout == riffle("--help").stdout
    assert riffle("help", "top").stdout == riffle("top", "--help").stdout


def test_version(riffle):
    assert re.fullmatch(r"riffle \d+\.\d+\.\d+\n", riffle("--version").stdout)


@pytest.mark.parametrize(
    "command, status, message",
    [
        ("", 2, "Usage: riffle"),
        ("qurey D", 2, "did you mean 'query'?"),
        ("query", 2, "DATASET is required"),
        ("query D --rnage 1:2", 2, "did you mean '--range'?"),
        ("query D --range", 2, "--range needs a value"),
        ("query D --fields x,x -o rows.npy", 2, "two columns named 'x'"),
        ("query D --where x > 0", 2, "unexpected argument '>'"),
        ("query D --step 0 --step 100", 2, "--step is given more than once"),
        ("query D --fields enrgy", 2, "did you mean 'energy'?"),
        ("query D --fields ,", 2, "at least one field"),
        ("query D --where 'enrgy > 1'", 2, "did you mean 'energy'?"),
        ("query D --where 'x >'", 2, "x >"),
        ("query D --range abc:1", 2, "abc"),
        ("query D --range 5", 2, "LO:HI"),
        ("query D --step first", 2, "first"),
        ("query D --step 99", 1, "100"),
        ("query D --limit -1", 2, "--limit: '-1'"),
        ("query D --shard 3/3", 2, "from 0 to N-1"),
        ("query D --shard 3", 2, "I/N"),
        ("query D --memory 1KiB", 2, "memory"),
        ("query D --count -o n.csv", 2, "--count"),
        ("query D -o rows.xlsx", 2, ".csv, .npy or .h5part"),
        ("query D -o nowhere/rows.csv", 1, "nowhere/rows.csv: No such file"),
        ("query D --batch q.csv --step 0", 2, "--batch"),
        ("query D --batch q.csv", 1, "q.csv: No such file"),
        ("query nowhere.riffle", 1, "nowhere.riffle"),
        ("info /dev/null", 1, "/dev/null"),
        ("info .", 1, "dataset"),
        ("top D", 2, "-n is required"),
        ("top D -n 1 --field x", 2, "'--by', to rank by it, or '--fields'"),
        ("hist D --field x,energy --log energy", 2, "--log-axes"),
        ("hist D --field energy --log energy", 2, "--log-axes"),
        ("hist D --field x w", 2, "join the items of --field with commas"),
        ("hist D \u2013-log", 2, "an en dash, as pasted text often does; type '--log'"),
        ("hist \u2014log D", 2, "an em dash"),
        ("hist D --density", 2, "-o FILE.svg"),
        ("hist D --density --bars", 2, "-o FILE.svg"),
        ("hist D --field x,w --density -o bins.csv", 2, "-o FILE.svg"),
        ("quantile D", 2, "FRACTION is required"),
        ("quantile D 50", 2, "from 0 to 1"),
        ("quantile D -0.5", 2, "from 0 to 1"),
        ("hist D --field tag", 2, "tag"),
        ("hist D --weight ww", 2, "did you mean 'w'?"),
        ("hist D --bins 0", 2, "bins"),
        ("hist D --json --bars", 2, "choose one"),
        ("hist D --field x,w,cell,id", 2, "1 to 3 axes, not 4"),
        ("hist D --field ,", 2, "at least one field"),
        ("hist D --field x,w --bins 2,3,4", 2, "3 items in --bins for 2 fields"),
        ("hist D --bins 1,000", 2, "2 items in --bins for 1 field"),
        ("hist D --field x,w --bins 8192", 2, "the limit is"),
        ("hist D --field x,w --range 2:", 2, "--key-range"),
        ("hist D --field x,w --edges 0,1", 2, "repeat it for each field"),
        ("hist D --edges ''", 2, "--edges is empty"),
        ("hist D --edges 1,0", 2, "rise"),
        ("hist D --edges 0,1 --bins 3", 2, "leave out --bins"),
        ("hist D --field x,w --log-axes ww", 2, "did you mean 'w'?"),
        ("hist D -o plot.png", 2, ".svg"),
        ("hist D --field enrgy -o plot.svg", 2, "did you mean 'energy'?"),
        ("hist D -o nowhere/plot.svg", 1, "nowhere/plot.svg: No such file"),
        ("query D -o plot.svg", 2, ".csv, .npy or .h5part"),
        ("query D --fields 'id,hypot(x,w'", 2, "hypot(x,w"),
        ("query D --define r", 2, "NAME=EXPR"),
        ("query D --define x=1", 2, "there is a field of that name"),
        ("query D --define a=b --define b=x", 2, "--define a: there is no field 'b'"),
        ("query D --sample 5", 2, "from 0 to 1"),
        ("query D --sample nan", 2, "from 0 to 1"),
        ("query D --seed 1", 2, "--sample"),
        ("query D --step 0:250:0", 2, "stride"),
        ("top D -n 1 --by tag", 2, "numeric"),
        ("stats D --fields tag", 2, "numeric"),
        ("stats D --json -o moments.csv", 2, "choose one"),
        ("track D", 2, "--ids or --ids-from"),
        ("track D --ids 1,two", 2, "'two' is not an ID"),
        ("track D --ids-from .", 1, "Is a directory"),
        ("compact D", 2, "--output is required"),
    ],
)
def test_a_mistake_is_named(riffle, sample, tmp_path, command, status, message):
    words = [sample.path if word == "D" else word for word in shlex.split(command)]
    result = riffle(*words, status=status, cwd=tmp_path)
    assert message in result.stderr
    assert result.stdout == ""
    assert os.listdir(tmp_path) == []


def test_track_needs_an_id_field(riffle, keys_only):
    assert "no id field" in riffle("track", keys_only.path, "--ids", 1, status=1).stderr


PRINTING = ["info", "query", "query --count", "hist --json", "top -n 1", "verify", "query --help"]
PRINTING += ["hist --field x,w --bars", "stats --fields x --json"]


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("command", PRINTING)
def test_a_closed_pipe_ends_quietly(riffle, sample, closed_pipe, command):
    assert riffle(*command.split(), sample.path, stdout=closed_pipe).stderr == ""


def test_a_closed_pipe_does_not_hide_damage(riffle, damaged, closed_pipe):
    assert "damaged" in riffle("verify", damaged.path, stdout=closed_pipe, status=1).stderr


@pytest.mark.parametrize("command", PRINTING)
def test_a_full_disk_is_an_error(riffle, sample, command):
    with open("/dev/full", "w") as full:
        result = riffle(*command.split(), sample.path, stdout=full, status=1)
    assert "cannot write standard output: No space left" in result.stderr


def test_riffle_does_not_link_mpi(run, bin_dir):
    libraries = run("ldd", bin_dir / "riffle").stdout
    assert "libc.so" in libraries and "libmpi" not in libraries
