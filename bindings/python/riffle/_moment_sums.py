"""Means and covariances in a form that can be added, even where the weights sum to zero."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]


def _outer(a: Floats, b: Floats) -> Floats:
    return a[:, :, None] * b[:, None, :]


@dataclass(eq=False)
class MomentSums:
    """Weighted sums about a pivot near the values, so that a large mean costs no digits.

    Every array's first axis is the step. Callers silence NumPy's warnings, since infinities and
    NaN are results like any other.
    """

    weight: Floats  # step x 1: the sum of w
    size: Floats  # step x 1: the sum of the parts' |weight|, by which their pivots are averaged
    pivot: Floats
    first: Floats  # the sum of w (x - pivot)
    second: Floats  # the sum of w (x - pivot) (y - pivot)
    infinite: Floats  # the sum of w x if that is infinite or NaN, and otherwise 0

    @staticmethod
    def of(weight: Floats, mean: Floats, covariance: Floats, finite: Any) -> "MomentSums":
        """`finite` says, for each step and field, whether all values are."""
        total = weight[:, None].copy()
        weighs = total != 0
        pivot = np.where(weighs & np.isfinite(mean), mean, 0)
        second = np.where(weighs[:, :, None], covariance * total[:, :, None], 0)
        is_infinite = ~np.isfinite(mean) & (weighs | ~finite)
        infinite = np.where(is_infinite, np.where(total < 0, -mean, mean), 0)
        return MomentSums(total, np.abs(total), pivot, np.zeros_like(pivot), second, infinite)

    def __add__(self, other: "MomentSums") -> "MomentSums":
        size = self.size + other.size
        share = np.where(other.size > 0, other.size / size, 0)
        pivot = np.where(share == 1, other.pivot, self.pivot + (other.pivot - self.pivot) * share)
        first, second = np.zeros_like(self.first), np.zeros_like(self.second)
        for part in (self, other):
            shift = np.where(part.size > 0, part.pivot - pivot, 0)
            first += part.first + part.weight * shift
            cross = _outer(shift, part.first)
            square = part.weight[:, :, None] * _outer(shift, shift)
            second += part.second + (cross + cross.swapaxes(1, 2)) + square
        infinite = self.infinite + other.infinite
        return MomentSums(self.weight + other.weight, size, pivot, first, second, infinite)

    def replace_steps(self, rows: npt.NDArray[np.bool_], finer: "MomentSums") -> None:
        """Takes the finite sums of some steps from `finer`, which has just those steps."""
        for name in ("size", "pivot", "first", "second"):
            getattr(self, name)[rows] = getattr(finer, name)

    def mean(self) -> Floats:
        finite_mean = self.pivot + self.first / self.weight
        return np.where(self.infinite == 0, finite_mean, self.infinite / self.weight)

    def covariance(self) -> Floats:
        offset = np.where(self.infinite == 0, self.first / self.weight, np.nan)
        return self.second / self.weight[:, :, None] - _outer(offset, offset)
