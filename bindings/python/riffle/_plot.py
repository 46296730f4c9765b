"""Draws arrays with Matplotlib, which is imported only when something is drawn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from ._optional import optional

Array = npt.NDArray[Any]
Style = dict[str, Any]

# Matplotlib's own cycle has as many colours.
_MOST_IN_LEGEND = 10


class Axis(NamedTuple):
    """An axis of a histogram."""

    name: str
    unit: str
    edges: Array
    log: bool


def _matplotlib(module: str) -> Any:
    return optional(f"matplotlib.{module}", "plot()", "Matplotlib")


def _given_or_new(ax: Any) -> Any:
    return _matplotlib("pyplot").subplots(constrained_layout=True)[1] if ax is None else ax


def plain(text: str) -> str:
    """Matplotlib would parse what is between dollar signs, and fail on bytes that are not UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="replace").replace("$", r"\$")


def label(name: str, unit: str) -> str:
    return plain(f"{name} [{unit}]" if unit else name)


def _count_label(weight: str | None, per: Sequence[Axis]) -> str:
    total = "records" if weight is None else f"sum of {weight}"
    if not per:
        return plain(f"{total} per bin")
    return plain(f"{total} per unit of {' and '.join(axis.name for axis in per)}")


def _spans_decades(values: Array) -> bool:
    """Whether a logarithmic scale would show more, and hide only zeros."""
    shown = values[np.isfinite(values) & (values != 0)]
    return bool(shown.size > 0 and shown.min() > 0 and shown.max() >= 100 * shown.min())


def _per_width(counts: Array, widths: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(counts / widths)


def _unevenness(edges: Array) -> float:
    """How far an edge lies, at most, from where even bins would have it."""
    places = (edges - edges[0]) / (edges[-1] - edges[0])
    return float(np.abs(places - np.linspace(0, 1, len(edges))).max())


def _is_logarithmic(axis: Axis) -> bool:
    """If that was asked for, or, as in `riffle hist`, the edges span decades and are evener so."""
    edges = axis.edges
    if edges[0] <= 0:
        return False
    return axis.log or (_spans_decades(edges) and _unevenness(np.log(edges)) < _unevenness(edges))


def _shorten_ticks(ax: Any) -> None:
    """By Matplotlib's own limits, labels such as 0.00012 run together in a small panel."""
    for axis in (ax.xaxis, ax.yaxis):
        formatter = axis.get_major_formatter()
        if isinstance(formatter, _matplotlib("ticker").ScalarFormatter):
            formatter.set_powerlimits((-3, 5))


def _show_bins(axis: Axis, set_scale: Any, set_label: Any) -> None:
    if _is_logarithmic(axis):
        set_scale("log")
    set_label(label(axis.name, axis.unit))


def spectra(
    ax: Any, x: Axis, steps: Array, counts: Array, weight: str | None, density: bool, style: Style
) -> Any:
    ax = _given_or_new(ax)
    values = _per_width(counts, np.diff(x.edges)) if density else counts.astype(np.float64)
    shades = None
    if len(steps) > _MOST_IN_LEGEND and "color" not in style:
        norm = _matplotlib("colors").Normalize(steps[0], steps[-1])
        shades = _matplotlib("cm").ScalarMappable(norm, "viridis")
        ax.figure.colorbar(shades, ax=ax, label="step")
    for step, row in zip(steps, values):
        remark = "" if (np.isfinite(row) & (row != 0)).any() else " (nothing to draw)"
        own: Style = {"label": f"step {step}{remark}", "drawstyle": "steps-post"}
        if shades is not None:
            own["color"] = shades.to_rgba(step)
        # A legend keeps clear of lines, but not of what Axes.stairs draws.
        ax.plot(x.edges, np.append(row, row[-1]), **own | style)
    _show_bins(x, ax.set_xscale, ax.set_xlabel)
    if _spans_decades(values):
        ax.set_yscale("log")
    ax.set_ylabel(_count_label(weight, [x] if density else []))
    _shorten_ticks(ax)
    if 0 < len(steps) <= _MOST_IN_LEGEND:
        ax.legend()
    return ax


def colour_map(
    ax: Any, x: Axis, y: Axis, counts: Array, weight: str | None, density: bool, style: Style
) -> Any:
    ax = _given_or_new(ax)
    values = counts.astype(np.float64)
    if density:
        values = _per_width(values, np.outer(np.diff(x.edges), np.diff(y.edges)))
    colors = _matplotlib("colors")
    # As shapes, the bins of a fine map would make a huge PDF or SVG.
    own: Style = {"rasterized": True}
    limits = {end: style.pop(end) for end in ("vmin", "vmax") if end in style}
    if _spans_decades(values):
        own["norm"] = colors.LogNorm(**limits)
    elif (values < 0).any() and (values > 0).any() and not limits:
        own |= {"norm": colors.CenteredNorm(), "cmap": "coolwarm"}
    else:
        own["norm"] = colors.Normalize(**limits)
    # Empty bins stay blank on any scale.
    mesh = ax.pcolormesh(x.edges, y.edges, np.where(values == 0, np.nan, values).T, **own | style)
    ax.figure.colorbar(mesh, ax=ax, label=_count_label(weight, [x, y] if density else []))
    _show_bins(x, ax.set_xscale, ax.set_xlabel)
    _show_bins(y, ax.set_yscale, ax.set_ylabel)
    _shorten_ticks(ax)
    return ax


def bands(ax: Any, times: Array, labels: list[str], means: Array, stds: Array, style: Style) -> Any:
    ax = _given_or_new(ax)
    lines = []
    for name, mean, std in zip(labels, means.T, stds.T):
        (line,) = ax.plot(times, mean, **{"marker": "o", "markersize": 3, "label": name} | style)
        if len(times) == 1:
            ax.errorbar(times, mean, std, color=line.get_color(), capsize=3)
        else:
            ax.fill_between(times, mean - std, mean + std, color=line.get_color(), alpha=0.2, lw=0)
        lines.append(line)
    ax.set_xlabel("time")
    _shorten_ticks(ax)
    if len(labels) == 1:
        ax.set_ylabel(f"{labels[0]}, mean ± standard deviation")
    else:
        ax.set_ylabel("mean ± standard deviation")
        # Left to find the lines itself, the legend would skip a name that starts with "_".
        ax.legend(lines, [" " + name if name.startswith("_") else name for name in labels])
    return ax


def paths(ax: Any, ids: Array, x_label: str, x: Array, y_label: str, y: Array, style: Style) -> Any:
    ax = _given_or_new(ax)
    for particle, own_x, own_y in zip(ids, x, y):
        # Without markers, a record between two gaps would not show.
        ax.plot(own_x, own_y, **{"marker": ".", "label": f"ID {particle}"} | style)
    ax.set_xlabel(x_label)
    ax.set_ylabel(y_label)
    _shorten_ticks(ax)
    if 0 < len(ids) <= _MOST_IN_LEGEND:
        # Tracks tend to leave no corner free, but only this layout makes room beside them.
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        ax.legend(fontsize="small", **(beside if ax.figure.get_constrained_layout() else {}))
    return ax
