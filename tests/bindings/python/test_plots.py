"""Plots show the results' numbers, under the right labels."""

import dataclasses
import io
import sys

import numpy as np
import pytest

import riffle


@pytest.fixture
def ax():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="png", dpi=20)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_line_for_each_step(dataset, ax):
    hist = dataclasses.replace(dataset.hist(log=True, weight="n_u1"), unit="eV")
    assert hist.plot(ax=ax, density=True) is ax
    for line, counts in zip(ax.lines, hist.counts, strict=True):
        np.testing.assert_array_equal(line.get_xdata(), hist.edges)
        np.testing.assert_array_equal(line.get_ydata()[:-1], counts / np.diff(hist.edges))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("energy [eV]", "sum of n_u1 per unit of energy")
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert legend(ax) == ["step 0", "step 10 (nothing to draw)", "step 20", "step 300"]


def test_many_steps_get_a_colour_bar(ax):
    hist = riffle.Histogram("x", np.arange(3.0), np.arange(30), np.ones((30, 2)), 0, 0, 0, {})
    hist.plot(ax=ax)
    assert (ax.get_legend(), ax.figure.axes[1].get_ylabel()) == (None, "step")
    assert len({line.get_color() for line in ax.lines}) == 30


@pytest.mark.parametrize(
    "fields, weight, norm",
    [
        (["x", "n_u1"], None, "LogNorm"),
        (["n_i1", "n_u1"], None, "Normalize"),
        (["x", "n_u1"], "n_i2", "CenteredNorm"),
    ],
)
def test_a_map(dataset, ax, fields, weight, norm):
    grid = dataset.hist(fields, bins=(12, 5), weight=weight)
    (mesh,) = grid.plot(ax=ax).collections
    np.testing.assert_array_equal(mesh.get_array().filled(0).reshape(5, 12), grid.counts[-1].T)
    assert [ax.get_xlabel(), ax.get_ylabel(), ax.get_title()] == [*fields, "step 300"]
    assert type(mesh.norm).__name__ == norm
    assert mesh.colorbar.ax.get_ylabel().endswith("per bin")


def test_a_map_of_three_fields_says_what_is_summed(dataset, ax):
    grid = dataset.hist(["x", "n_u1", "n_i1"], bins=(4, 5, 6))
    (mesh,) = grid.plot("n_i1", "x", step=0, ax=ax).collections
    np.testing.assert_array_equal(mesh.get_array().filled(0).reshape(4, 6), grid.counts[0].sum(1))
    assert ax.get_title() == "step 0, summed over n_u1"
    with pytest.raises(riffle.NotFoundError, match="no step 5"):
        grid.plot(step=5, ax=ax)
    with pytest.raises(riffle.InvalidArgumentError, match="'y' is not among"):
        grid.plot("y", ax=ax)


def test_one_field_of_a_grid(dataset, ax):
    grid = dataset.hist(["x", "n_u1"])
    grid.plot("n_u1", ax=ax)
    np.testing.assert_array_equal([line.get_ydata()[:-1] for line in ax.lines], grid.counts.sum(1))


def test_an_empty_map(dataset, ax):
    (mesh,) = dataset.hist(["x", "energy"], step=10, log=(False, True)).plot(ax=ax).collections
    assert mesh.get_array().count() == 0


def test_means_against_time(dataset, ax):
    stats = dataset.stats(["x", "n_u1"])
    stats.plot(ax=ax)
    for line, mean in zip(ax.lines, stats.mean.T, strict=True):
        np.testing.assert_array_equal(line.get_data(), [stats.times, mean])
    assert (ax.get_xlabel(), legend(ax)) == ("time", ["x", "n_u1"])


def test_tracks_break_at_gaps(dataset, ax):
    tracks = dataset.tracks([2**64 - 1, 2**64 - 2], fields=["x", "n_u1"])
    tracks.plot("x", "n_u1", ax=ax)
    x, y = ax.lines[1].get_data()
    np.testing.assert_array_equal(x, tracks["x"][1])
    np.testing.assert_array_equal(y, [tracks["n_u1"][1, 0], np.nan, np.nan, tracks["n_u1"][1, 3]])
    assert legend(ax) == [f"ID {2**64 - 1}", f"ID {2**64 - 2}"]


@pytest.mark.parametrize(
    "edges, scale",
    [(np.logspace(-2, 2, 9), "log"), (np.linspace(0.01, 100, 9), "linear"), ([0, 1, 99], "linear")],
)
def test_given_edges_choose_the_scale(dataset, ax, edges, scale):
    dataset.hist(edges=edges).plot(ax=ax)
    other = ax.figure.add_subplot()
    dataset.hist(["x", "energy"], bins=(4, edges)).plot(ax=other)
    assert (ax.get_xscale(), other.get_xscale(), other.get_yscale()) == (scale, "linear", scale)


def test_small_numbers_get_short_labels(dataset, ax):
    dataset.hist(["x", "energy"], range=(0, 1.4e-4)).plot(ax=ax)
    ax.figure.draw_without_rendering()
    assert max(len(label.get_text()) for label in ax.get_xticklabels()) <= 4


def test_the_legend_stands_beside_tracks(dataset, ax):
    ax.figure.set_layout_engine("constrained")
    dataset.tracks([2**64 - 1], fields="x").plot(ax=ax)
    ax.figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    assert ax.bbox.x1 <= box.x0 and box.x1 <= ax.figure.bbox.x1


def test_names_are_not_mathtext(dataset, ax):
    # As mathtext this could not be drawn, and the fixture would fail.
    dataclasses.replace(dataset.hist(), field="$a^^b$", unit="\udcff").plot(ax=ax)
    assert ax.get_xlabel() == "\\$a^^b\\$ [\ufffd]"


def test_matplotlib_is_optional(run, path):
    script = """if True:
        import sys
        sys.modules["matplotlib"] = None
        import riffle
        riffle.open(sys.argv[1]).hist().plot()
    """
    message = run(sys.executable, "-c", script, path, status=1).stderr.splitlines()[-1]
    assert "plot() needs Matplotlib" in message and "pip install matplotlib" in message
