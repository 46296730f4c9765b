"""DuckDB on a dataset gives what it does on a table of its own, and reads little."""

import random
import sys

import numpy as np
import pytest
from dataframe_cases import arrow_table, random_filter, share_read

duckdb = pytest.importorskip("duckdb")
pa = pytest.importorskip("pyarrow")
riffle = pytest.importorskip("riffle")


def connect(**tables):
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    for name, table in tables.items():
        connection.register(name, table)
    return connection


@pytest.fixture
def database(awkward):
    path, columns = awkward
    dataset = riffle.open(path)
    connection = connect(
        lazy=dataset.to_arrow_dataset(), stream=dataset.scan(), arrow=arrow_table(pa, columns)
    )
    return connection.execute("create table own as select * from arrow")


class Sql:
    both, either, negated = "({} and {})".format, "({} or {})".format, "(not {})".format

    def literal(value, kind="double"):
        return str(value) if isinstance(value, int) else f"'{value!r}'::{kind}"

    def compare(random, name, relation, value):
        sides = [f'"{name}"', Sql.literal(value, random.choice(["float", "float", "double"]))]
        random.shuffle(sides)
        return f"({sides[0]} {relation} {sides[1]})"

    def among(name, values):
        kind = "double" if name in ("x", "inf") else "float"
        return f'("{name}" in ({", ".join(Sql.literal(value, kind) for value in values)}))'

    def other(random, name, low, high):
        return random.choice([
            f'("{name}" between {Sql.literal(low)} and {Sql.literal(high)})', f'isnan("{name}")',
            f'("{name}" is not null)', f'("{name}" > x)', f'("{name}" > 0.1)', r"(tag = 'He\x00')",
            f'("{name}" < -1 or "{name}" > 1)',
        ])


def test_random_filters_keep_what_they_do_in_its_own_table(database, awkward):
    chance, compared = random.Random(2), 0
    for _ in range(400):
        test = random_filter(chance, awkward[1], Sql, depth=chance.choice([0, 1, 2]))
        wanted = chance.choice(["count(*)", "step, id, tag", "id, ux::text"])
        question = f"select {wanted} from {{}} where {test} order by all"
        try:
            expected = database.sql(question.format("own")).fetchall()
            # DuckDB fails to push a list with an integer beyond 2^63 into any Arrow source.
            database.sql(question.format("arrow")).fetchall()
        except (duckdb.Error, OverflowError):
            continue
        assert database.sql(question.format("lazy")).fetchall() == expected, question
        compared += 1
    assert compared > 300


@pytest.mark.parametrize("table", ["lazy", "stream"])
@pytest.mark.parametrize("question", [
    "select columns(*)::text from {0} order by step, id",
    "select count(*) from {0}",
    "select count(*) from {0} where step = 5",
    "select step, count(*) from {0} where step in (5, 10, 300, 301) group by step",
    "select count(*) from (select x from {0} limit 1200)",
    "select energy::text from {0} order by {0}.energy desc limit 200",
    "select a.id from {0} a join {0} b using (id) where a.step = 0 and b.step = 20",
    "select step from {0} where id = 18446744073709551217 order by step",
])
def test_whole_queries(database, table, question):
    answers = [database.sql(question.format(name)).fetchall() for name in (table, "own")]
    assert answers[0] == answers[1]


def ask(question):
    return lambda dataset: connect(d=dataset.to_arrow_dataset()).sql(question).fetchall()


def test_the_tail_is_exact_and_reads_little(large):
    every = large.query(step=0, fields=["energy", "x"])
    least = np.quantile(every["energy"], 0.999, method="lower")
    question = f"select energy, x from d where step = 0 and energy > {float(least):.9f}"
    rows, share = share_read(large, ask(question))
    kept = every["energy"] > least
    assert sorted(rows) == sorted(zip(every["energy"][kept].tolist(), every["x"][kept].tolist()))
    assert len(rows) > 600 and share < 0.01


def test_a_further_index_serves(large):
    least = large.top(21, by="ux", step=0)["ux"][-1]
    rows, share = share_read(large, ask(f"select x from d where step = 0 and ux > {least:.9f}"))
    assert sorted(rows) == sorted(zip(large.top(20, by="ux", step=0)["x"])) and share < 0.02


def test_ids_and_limits_read_little(large):
    wanted = large.top(3, step=0)["id"].tolist()
    rows, share = share_read(large, ask(f"select id from d where id in {tuple(wanted)}"))
    assert sorted(rows) == sorted([(each,) for each in wanted] * 2) and share < 0.01
    rows, share = share_read(large, ask("select * from d limit 5"))
    assert len(rows) == 5 and share < 0.2


def test_python_exits_cleanly_with_a_query_half_read(large, run):
    script = """if True:
        import sys, duckdb, pyarrow, riffle
        d, connection = riffle.open(sys.argv[1]).to_arrow_dataset(), duckdb.connect()
        print(connection.execute("select step, * from d").fetchone()[0])
    """
    result = run(sys.executable, "-c", script, large.path)
    assert (result.stdout, result.stderr) == ("0\n", "")
