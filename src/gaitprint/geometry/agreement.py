"""Whether a rig's cameras agree: a hull, drawn back into each camera, should cover the mask that carved it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.core.runs import Hulls, Runs, Silhouettes, draw_runs
from gaitprint.geometry.carving import Carver, quorum
from gaitprint.geometry.projection import project_hulls

LEAST_COVERAGE = 0.6
"""Below this mean coverage, the cameras don't show one subject."""

_FEWEST_CAMERAS, _PLENTY_OF_CAMERAS = 3, 8
# The coverage that a camera costs the others.
_HARM, _SLIGHT_HARM = 0.025, 0.003
# Outlines are astray above this share of the subject's size, and so many times the median camera's mismatch.
_LEAST_MISMATCH, _MISMATCH_TIMES_USUAL = 0.01, 2.5
# A camera that is left out must do so many times the harm of the median camera: less if its outlines are astray too.
_HARM_TIMES_USUAL, _SLIGHT_HARM_TIMES_USUAL = 3, 1.3
_BEYOND_DOUBT = 0.93  # With so much coverage, no camera is suspected.


def coverage(hull: Runs, voxel_m: float, camera: Camera, mask: Runs) -> float:
    """The share of a mask that the hull's silhouette covers; NaN for an empty mask."""
    if not len(mask):
        return np.nan
    left, top = int(mask[:, 1].min()), int(mask[:, 0].min())
    size = (int(mask[:, 2].max()) - left, int(mask[:, 0].max()) + 1 - top)
    drawn: Silhouettes = project_hulls(Hulls.from_runs([hull], voxel_m), camera, windows=(left, top, 1, *size))
    seen = draw_runs(mask, size, left, top)
    return np.count_nonzero(seen & drawn.mask(0, size)) / np.count_nonzero(seen)


@dataclass(frozen=True)
class Consensus:
    """The cameras (by index) to leave out, and the mean coverage in the others once they are gone."""

    outliers: list[int]
    coverage: float


def find_consensus(carver: Carver, samples: Sequence[Sequence[Runs | None]], mismatches: Floats) -> Consensus:
    """Leave out each camera that cuts away much of what the others agree on, while over half of the rig remains.

    A camera whose masks are merely too large does no harm, so it stays unless there are plenty of others.
    `samples` are some frames' masks of the subject.
    Where so many cameras are wrong that no single one is to blame, those with the largest `mismatches` go first.
    """
    count = len(carver.rig)
    spare = count - max(_FEWEST_CAMERAS, quorum(count + 1))
    outliers: list[int] = []
    guesses = []
    covered = _coverages(carver, samples, outliers)
    while len(outliers) < spare:
        kept = [index for index in range(count) if index not in outliers]
        astray = mismatches[kept] > max(_LEAST_MISMATCH, _MISMATCH_TIMES_USUAL * _median(mismatches[kept]))
        if _mean(covered) > _BEYOND_DOUBT and not astray.any():
            break
        trials = [_coverages(carver, samples, [*outliers, index]) for index in kept]
        harms = np.array([_mean(trial - covered) for trial in trials])
        usual = np.sort(harms)[(len(harms) - 1) // 2]
        slight, plain = max(_SLIGHT_HARM, _SLIGHT_HARM_TIMES_USUAL * usual), max(_HARM, _HARM_TIMES_USUAL * usual)
        harmful = harms > np.where(astray, slight, plain)
        if harmful.any():
            worst = int((harms * harmful).argmax())
        elif astray.any() and len(kept) > _PLENTY_OF_CAMERAS:
            worst = int(np.where(astray, mismatches[kept], 0).argmax())
        elif _mean(covered) < LEAST_COVERAGE:
            guesses.append(len(outliers))
            worst = int(np.nan_to_num(mismatches[kept], nan=np.inf).argmax())
        else:
            break
        outliers.append(kept[worst])
        covered = trials[worst]
    # A camera that went on a guess comes back if it does no harm.
    for index in [outliers[place] for place in guesses]:
        others = [other for other in outliers if other != index]
        trial = _coverages(carver, samples, others)
        if _mean(covered) > LEAST_COVERAGE and _mean(covered - trial) < _SLIGHT_HARM:
            outliers, covered = others, trial
    return Consensus(outliers, _mean(covered))


def _coverages(carver: Carver, samples: Sequence[Sequence[Runs | None]], without: Sequence[int]) -> Floats:
    """Each camera's mean over the samples; NaN for those left out, and those that see nothing."""
    shares = np.full((len(carver.rig), len(samples)), np.nan)
    for frame, sample in enumerate(samples):
        masks = [None if index in without else mask for index, mask in enumerate(sample)]
        hull = carver.carve(masks)
        for index, mask in enumerate(masks):
            if mask is not None:
                shares[index, frame] = coverage(hull, carver.voxel_m, carver.rig[index], mask)
    return np.array([np.nan if np.isnan(row).all() else _mean(row) for row in shares])


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else 0.0


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else 0.0
