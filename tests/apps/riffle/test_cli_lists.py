"""ID lists and query batches, as people save them."""

import os

import pytest
from cli_model import csv_cells

HUGE = 2**64 - 1
IDS = f"4\n1200\n{HUGE}\n"
ID_TABLE = f"step,energy,id,tag\n0,1.5,4,H\n0,2.5,1200,He\n0,3.5,{HUGE},Li\n"
BATCH = "0,0.5,2\n2,-3,-1.25\n1,10,\n"

SAVED_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf16 big, no mark": lambda text: text.encode("utf-16-be"),
    "utf16 little, no mark": lambda text: text.encode("utf-16-le"),
    "utf16 big": lambda text: f"\ufeff# \U0001f525\n{text}".encode("utf-16-be"),
    "latin-1 comment": lambda text: f"# 5 \u00b5m, d\u00e9j\u00e0\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "padded": lambda text: text.replace(",", " ,\u00a0").replace("\n", " \n").encode(),
    "quoted": lambda text: ('"' + text.replace(",", '","').replace("\n", '"\n"')[:-1]).encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n") + ",,\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "title and comments": lambda text: f"Run 5, tail\n\n# note\n{text}# end\n".encode(),
    "upper case": lambda text: text.upper().encode(),
}


@pytest.fixture
def track(riffle, sample, tmp_path):
    def run(content, **options):
        (tmp_path / "ids.csv").write_bytes(os.fsencode(content))
        command = ["track", sample.path, "--step", 0, "--fields", "id"]
        return riffle(*command, "--ids-from", tmp_path / "ids.csv", **options)

    return run


@pytest.fixture
def batch(riffle, sample, tmp_path):
    def run(content, **options):
        (tmp_path / "q.csv").write_bytes(os.fsencode(content))
        return riffle("query", sample.path, "--batch", tmp_path / "q.csv", **options)

    return run


def queries(result):
    return [",".join(row[:4]) for row in csv_cells(result.stdout)[1:]]


QUERIES = ["0,0,0.5,2", "2,250,-3,-1.25", "1,100,10,inf"]


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_reads_alike(track, batch, form):
    save = SAVED_FORMS[form]
    for text in IDS, "id\n" + IDS, ID_TABLE:
        assert track(save(text)).stdout == "id\n" + IDS
    for text in BATCH, "epoch,min,max\n" + BATCH:
        assert queries(batch(save(text))) == QUERIES


@pytest.mark.parametrize(
    "text",
    [
        f"4, 1200, {HUGE}",
        f"4 1200  {HUGE}\n",
        f"4,\n1200,\n{HUGE},\n",
        f"4.0\n1.2e+03\n'{HUGE}\n",
        f'4\n1200\n="{HUGE}"\n',
        f"# x id\n0.5 4\n0.5 1200\n0.5 {HUGE}\n",
        f"Particle ID\n{IDS}",
        f"# tag,id,note\nH,4,\nHe,1200,x\nLi,{HUGE},\n",
        f"sep=;\nname;id\nfirst;4\nsecond;1200\nthird;{HUGE}\n",
        ID_TABLE + "\ufeff" + ID_TABLE,
        pytest.param("4\r\n" * 50_000 + IDS, id="line ends across buffers"),
    ],
)
def test_other_ways_to_list_ids(track, text):
    assert track(text).stdout == "id\n" + IDS


@pytest.mark.parametrize("column", ["floor(x)", "hypot(x,w)", "-cell", "id % 8", "step + 1"])
def test_a_computed_column_is_not_taken_for_ids(riffle, sample, track, column):
    rows = riffle("top", sample.path, "-n", 3, "--fields", column).stdout
    assert "holds computed values, not IDs" in track(rows, status=1).stderr


@pytest.mark.parametrize("title", ["pi", "(id)", "top(10)", "high-energy", "id list", "# floor(x)"])
def test_a_title_is_not_taken_for_an_expression(track, title):
    assert track(f"{title}\n{IDS}").stdout == "id\n" + IDS


def test_a_guessed_heading_is_mentioned(track):
    result = track("particle\n" + IDS)
    assert result.stdout == "id\n" + IDS
    assert "line 1: took the line with 'particle' for a heading" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_one_character_is_enough(track, encoding):
    assert track("4".encode(encoding)).stdout == "id\n4\n"


SPACES = "\u00a0\u2002\u2007\u2009\u200a\u200b\u202f\u3000"


@pytest.mark.parametrize("mark", SPACES + "\u2019\u066c,.'_ ")
def test_an_id_with_its_thousands_set_off_is_refused(track, mark):
    shown = mark if mark.isascii() else f"<U+{ord(mark):04X}>"
    assert f"line 1: '1{shown}234' " in track(f"1{mark}234\n", status=1).stderr
    assert f"line 2: '1{shown}234' " in track(f"x;id\n5;1{mark}234\n", status=1).stderr
    assert "line 2: " in track(f"4\n1{mark}234\n", status=1).stderr
    assert "line 2: " in track(f"id\n1{mark}234\n", status=1).stderr


@pytest.mark.parametrize("mark", SPACES)
def test_a_bound_with_its_thousands_set_off_is_refused(batch, mark):
    for text in f"0 1{mark}234\n", f"0,1,1{mark}234\n":
        message = batch(text, status=1).stderr
        assert "line 1: " in message and f"1<U+{ord(mark):04X}>234'" in message


@pytest.mark.parametrize("ids", ["1\u202f234", "1,000"])
def test_grouped_digits_on_the_command_line_are_refused(riffle, sample, ids):
    assert "digits" in riffle("track", sample.path, "--ids", ids, status=2).stderr


@pytest.mark.parametrize("separator", ", ")
def test_a_line_of_three_digit_ids_is_taken_with_a_note(track, separator):
    line = separator.join(["100", "202", "304"])
    result = track(line)
    assert result.stdout.split() == ["id", "100", "202", "304"]
    assert f"line 1: took '{line}' for several IDs" in result.stderr


@pytest.mark.parametrize("text", ["", "step,id\n", b"\xff\xfe"])
def test_no_ids_give_no_rows(track, text):
    result = track(text)
    assert result.stdout == "id\n"
    assert "empty" in result.stderr


@pytest.mark.parametrize(
    "content, message",
    [
        ("4\r\n\r\n12x\r\n", "line 3: '12x' is not an ID"),
        ("4x\n5\n", "line 1: '4x' is not an ID"),
        ("nan\n5\n", "line 1: 'nan' is not an ID"),
        ("4\n#N/A\n", "line 2: '#N/A' is not an ID"),
        ("4\n1.5\n", "line 2: '1.5' is not an ID"),
        ("4\n12.000\n", "line 2: '12.000' may count thousands"),
        ("id\n1.84467E+19\n", "line 2: '1.84467E+19' may have lost digits"),
        ("id\n1.23457E+12\n", "line 2: '1.23457E+12' may have lost digits"),
        ("1.23457e+06\n", "line 1: '1.23457e+06' may have lost digits"),
        ("# particle id list\n4 1200 77\n", "line 1: this may be the header of one row"),
        (f"{2**64}\n", f"line 1: '{2**64}' does not fit"),
        ("0,4\n0,6\n", "line 1: there are several columns"),
        ("step,energy\n0,1\n", "line 1: no column is named 'id'"),
        ("cell\n4\n", "line 1: no column is named 'id'"),
        ("id,id\n4,6\n", "line 1: two columns"),
        ("step,id,x\n0,4,1\n0,12", "line 3: the header has 3 columns, but this row has 2"),
        ("step,id\n0,\n", "line 2: the ID is missing"),
        ('id,tag\n4,"a\n6,b\n', "line 2: a quote is never closed"),
        ("100,000\n", "line 1: '100,000' may be one ID or several"),
        ("7, 120,500, 9\n", "line 1: '120,500' may be one ID or several"),
        ("```\n4\n```\n", "line 3: '```' is not an ID"),
        ("4\n12".encode("utf-16")[:-1], "line 2: this is not a text file, or it is cut off"),
        (b"PK\x03\x04\x14\x00", "line 1: this is not a text file"),
    ],
)
def test_a_doubtful_id_list_is_refused(track, content, message):
    result = track(content, status=1)
    assert f"ids.csv, {message}" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    "text",
    [
        "step,min,max\n0,0.5,2\n250,-3,-1.25\n100,10,\n",
        "# step,min,max\n0,0.5,2\n250,-3,-1.25\n100,10,\n",
        "# queries per step\n" + BATCH,
        "max,note,epoch,min\n2,a,0,0.5\n-1.25,b,2,-3\n,c,1,10\n",
        "# step lo hi\n0.0e+00 5e-1 2\n2.5e+02 -3 -1.25\n1e+02 10 inf\n",
    ],
)
def test_other_ways_to_write_a_batch(batch, text):
    assert queries(batch(text)) == QUERIES


def test_an_open_bound_in_the_first_row_keeps_a_commented_header(batch):
    assert queries(batch("# step,min,max\n100,10,\n")) == QUERIES[2:]


@pytest.mark.parametrize(
    "text, message",
    [
        ("0,1,2\n3,1,2\n", "line 2: there is no epoch 3"),
        ("step,min,max\n5,1,2\n", "line 2: there is no step 5"),
        ("0,1,2\n\n0,1\n", "line 3: expected 3 values"),
        ("0,0,5,0,6\n", "line 1: expected 3 values"),
        ("0,1,two\n", "line 1: 'two' is not a number"),
        ("0;1,250;2000\n", "line 1: '1,250' is ambiguous"),
        ("0;1;+123,456\n", "line 1: '+123,456' is ambiguous"),
        ("0;1;1.250\n0;0,5;2\n", "line 1: '1.250' is ambiguous"),
        ("step;min;max\n1.000;1;2\n", "line 2: '1.000' may count thousands"),
        ("0.5,1,2\n", "line 1: '0.5' is not a whole number"),
        ("0,1,2\n0,nan,2\n", "line 2: "),
        ("# step 0 only\n0,0.5,2\n", "line 1: this may be a header or a remark"),
        ("hello\n", "line 1: expected numbers"),
    ],
)
def test_a_doubtful_batch_is_refused_before_it_runs(batch, text, message):
    result = batch(text, status=1)
    assert f"q.csv, {message}" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("text", ["", "epoch,min,max\n"])
def test_an_empty_batch_is_mentioned(batch, text):
    assert "q.csv: the batch has no queries" in batch(text).stderr
