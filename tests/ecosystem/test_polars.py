"""polars on a dataset gives what it does on a frame in memory, and reads little."""

import operator
import random
import sys

import numpy as np
import pytest
from dataframe_cases import random_filter, share_read

pl = pytest.importorskip("polars")
riffle = pytest.importorskip("riffle")


def in_memory(columns):
    return pl.DataFrame({**columns, "tag": columns["tag"].view("V3").tolist()})


def assert_same(ours, theirs, note=None):
    """Only rows with equal keys may be swapped."""
    assert ours.schema == theirs.schema
    assert ours["energy"].equals(theirs["energy"]), note
    assert ours.sort("step", "id").equals(theirs.sort("step", "id")), note


class Polars:
    both, either, negated = operator.and_, operator.or_, operator.invert
    RELATIONS = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">=": "ge", ">": "gt"}

    def compare(random, name, relation, value):
        kind = random.choice([None, None, None, pl.Float32, pl.Float64, pl.Int64, pl.UInt64])
        sides = [pl.col(name), pl.lit(value, kind)]
        random.shuffle(sides)
        return getattr(operator, Polars.RELATIONS[relation])(*sides)

    def among(name, values):
        return pl.col(name).is_in(values)

    def other(random, name, low, high):
        column = pl.col(name)
        return random.choice([
            column.is_between(low, high, random.choice(["both", "left", "right", "none"])),
            column.is_between(low, high), column.is_nan(), column.is_not_nan(), column.abs() < 2,
            column > pl.col("x"), column > column.mean(), column.cast(pl.Float32) >= 0.1,
            column.cast(pl.Int8, strict=False) > 0, pl.col("tag") == b"He\0",
        ])


@pytest.mark.parametrize("plan", ["auto", "index"])
def test_random_filters_keep_what_they_do_in_memory(awkward, plan):
    path, columns = awkward
    lazy, frame = riffle.open(path, plan=plan).to_polars(), in_memory(columns).lazy()
    chance, compared = random.Random(plan), 0
    for _ in range(300):
        try:
            test = random_filter(chance, columns, Polars)
            expected = frame.filter(test).select("step", "id", "energy").collect()
        except (pl.exceptions.PolarsError, OverflowError, TypeError):
            continue  # polars refuses some mixtures of types.
        assert_same(lazy.filter(test).select("step", "id", "energy").collect(), expected, test)
        compared += 1
    assert compared > 170


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
@pytest.mark.parametrize("selection", [
    {}, {"unordered": True}, {"limit": 2000}, {"shard": (1, 3)}, {"step": 10},
    {"shard": riffle.StoredShard(1, 3)}, {"where": "x > 1 or x < 0", "range": (0, None)},
    {"fields": ["step", "id", "x", "energy", "r", "step * 2**56"], "define": {"r": "x / 2"}},
])
def test_limits_and_filters_apply_in_their_order(awkward, selection, engine):
    rows = riffle.open(awkward[0]).scan(**selection)
    lazy, frame = rows.to_polars(), pl.DataFrame(rows).lazy()
    hot = pl.col("energy") > 1
    for question in [
        lambda rows: rows,
        lambda rows: rows.select(pl.len()),
        lambda rows: rows.head(1600).select("x"),
        lambda rows: rows.head(1600).filter(hot).select("id"),
        lambda rows: rows.filter(hot).head(300).select("id"),
        lambda rows: rows.filter(hot).select(pl.len()),
        lambda rows: rows.filter(pl.col("step") == 30),
        lambda rows: rows.filter(pl.col("step") == 5),
        lambda rows: rows.filter(pl.col("id").is_in([1, 2, 9])).sort("step", "id"),
        lambda rows: rows.with_row_index().filter(hot),
    ]:
        ours, theirs = question(lazy).collect(engine=engine), question(frame).collect()
        assert ours.schema == theirs.schema and ours.equals(theirs)


def test_every_value_arrives(awkward):
    path, columns = awkward
    assert_same(riffle.open(path).to_polars().collect(), in_memory(columns))


def test_the_tail_is_exact_and_reads_little(large):
    every = large.query(step=0, fields=["energy", "x"])
    least = float(np.quantile(every["energy"], 0.999, method="lower"))
    question = f"select energy, x from self where step = 0 and energy > {least}"
    test = (pl.col("step") == 0) & (pl.col("energy") > least)
    kept = every["energy"] > least
    expected = pl.DataFrame({name: column[kept] for name, column in every.items()})
    for ask in (lambda d: d.sql(question), lambda d: d.filter(test).select("energy", "x")):
        rows, share = share_read(large, lambda dataset: ask(dataset.to_polars()).collect())
        assert rows.sort("energy", "x").equals(expected.sort("energy", "x"))
        assert len(rows) > 600 and share < 0.01


def test_counts_ids_and_limits_read_little(large):
    rows, share = share_read(large, lambda d: d.to_polars().select(pl.len()).collect())
    assert rows.item() == large.count() and share < 0.01
    wanted = large.top(3, step=0)["id"].tolist()
    test = pl.col("id").is_in(wanted)
    rows, share = share_read(large, lambda d: d.to_polars().filter(test).collect())
    assert sorted(rows["id"]) == sorted(wanted * 2) and share < 0.01
    rows, share = share_read(large, lambda d: d.to_polars().head(5).collect())
    assert rows["energy"].to_list() == large.query(limit=5)["energy"].tolist() and share < 0.05


def test_python_exits_cleanly_with_a_query_half_read(large, run):
    script = """if True:
        import sys, riffle
        batches = riffle.open(sys.argv[1]).to_polars().collect_batches()
        print(next(batches)["step"][0])
    """
    result = run(sys.executable, "-c", script, large.path)
    assert (result.stdout, result.stderr) == ("0\n", "")
