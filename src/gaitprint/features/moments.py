"""Affine moment invariants (Abdulsattar eq. 5.2 and 5.6.4), and a window that is set by moments."""

import math

import numpy as np

from gaitprint.core.arrays import Array, Floats, Integers
from gaitprint.core.kernel import kernel
from gaitprint.core.runs import Runs, Silhouettes
from gaitprint.features.normalisation import Window

_ORDER = 10
_P, _Q = np.array([(order - q, q) for order in range(3, _ORDER + 1) for q in range(order // 2 + 1)]).T.copy()
# Six Gauss points integrate a polynomial of the tenth order along a run exactly.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(6)
# The standard deviation to which a shape is scaled. An ellipse becomes a disc of radius 0.8, so high powers stay small.
_ROUND_DEVIATION = 0.4
# A window that holds a whole walker, in standard deviations, and the share of its height that is above the centroid.
_WINDOW_DEVIATIONS, _ABOVE_CENTROID = (6, 4.6), 0.456


def moment_window(silhouettes: Silhouettes) -> Window:
    """About each silhouette, 6 standard deviations wide and 4.6 high. No crop, padding or resizing alters its view."""
    _, column, row, across, _, down = _second_moments(silhouettes.runs, silhouettes.starts).T
    width, height = _WINDOW_DEVIATIONS[0] * np.sqrt(across), _WINDOW_DEVIATIONS[1] * np.sqrt(down)
    return Window(column, row - _ABOVE_CENTROID * height, width, height, np.zeros_like(row))


def first_invariant(silhouettes: Silhouettes) -> Floats:
    """(frames,): the determinant of the second moments over the area to the fourth. It grows as the limbs spread."""
    area, _, _, xx, xy, yy = _second_moments(silhouettes.runs, silhouettes.starts).T
    return np.asarray((xx * yy - xy**2) / np.maximum(area, 1) ** 2)


def affine_invariants(silhouettes: Silhouettes) -> Floats:
    """(frames, 60): a complete set of independent affine invariants, up to the tenth order. An empty frame has zeros.

    The thesis does not list its 60. The 66 moments up to this order, less an affine map's 6 parameters, give just as
    many: the first invariant, then the complex moments of the shape after it is made round and turned until c21 is
    real. Each is scaled to about 1. They are unstable for a shape that is nearly symmetric about its centre.
    """
    seconds = _second_moments(silhouettes.runs, silhouettes.starts)
    moments = _round_moments(silhouettes.runs, silhouettes.starts, seconds)
    turned = moments * np.exp(-1j * np.angle(moments[:, 1:2]) * (_P - _Q))
    imaginary = turned.imag[:, (_P != _Q) & ((_P != 2) | (_Q != 1))]
    return np.column_stack([10 * np.sqrt(first_invariant(silhouettes)), turned.real, imaginary]).astype(np.float32)


@kernel
def _second_moments(runs: Runs, starts: Integers) -> Floats:
    """(frames, 6): area, centroid, and the xx, xy and yy covariances, with pixels as squares."""
    moments = np.zeros((len(starts) - 1, 6))
    for frame in range(len(moments)):
        area = sum_x = sum_y = sum_xx = sum_xy = sum_yy = 0.0
        for index in range(starts[frame], starts[frame + 1]):
            length, x, y = runs[index, 2] - runs[index, 1], (runs[index, 1] + runs[index, 2]) / 2, runs[index, 0] + 0.5
            area, sum_x, sum_y = area + length, sum_x + length * x, sum_y + length * y
            sum_xx, sum_xy = sum_xx + length * (x * x + length**2 / 12), sum_xy + length * x * y
            sum_yy += length * (y * y + 1 / 12)
        if area:
            x, y, row = sum_x / area, sum_y / area, moments[frame]
            row[0], row[1], row[2] = area, x, y
            row[3], row[4], row[5] = sum_xx / area - x * x, sum_xy / area - x * y, sum_yy / area - y * y
    return moments


@kernel
def _round_moments(runs: Runs, starts: Integers, seconds: Floats) -> Array:
    moments = np.zeros((len(seconds), len(_P)), np.complex128)
    powers, squares = np.ones(_ORDER + 1, np.complex128), np.ones(_ORDER // 2 + 1)
    for frame in range(len(moments)):
        area, shear = seconds[frame, 0], seconds[frame, 4] / seconds[frame, 5]
        across = _ROUND_DEVIATION / math.sqrt(seconds[frame, 3] - shear * seconds[frame, 4])
        down = _ROUND_DEVIATION / math.sqrt(seconds[frame, 5])
        for index in range(starts[frame], starts[frame + 1]):
            half, y = (runs[index, 2] - runs[index, 1]) / 2, runs[index, 0] + 0.5 - seconds[frame, 2]
            for node in range(len(_NODES)):
                x = runs[index, 1] + half * (1 + _NODES[node]) - seconds[frame, 1]
                point = complex((x - shear * y) * across, y * down)
                squares[0] = 10 * half * _WEIGHTS[node] / area
                for power in range(1, len(powers)):
                    powers[power] = powers[power - 1] * point
                for power in range(1, len(squares)):
                    squares[power] = squares[power - 1] * (point.real**2 + point.imag**2)
                for term in range(len(_P)):
                    moments[frame, term] += powers[_P[term] - _Q[term]] * squares[_Q[term]]
    return moments
