"""From the offsets between outlines to a cost for each person: what identity doesn't explain is taken out first."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.matching.fit.posing import Alignment
from gaitprint.matching.fit.template import PIVOT_M

# The variance of a clean mask's edge: half a centimetre.
_MASK_NOISE_CM2 = 0.25
# Enough people for two of them to fit wherever anyone can.
_CLOSEST_PEOPLE = 4
# About 30 cm of outline. A weight for each single point would favour those at which the first leaders were lucky.
_WEIGHED_TOGETHER_POINTS = 9
# Errors last from frame to frame and along the outline, so this many points weigh as one measurement.
_POINTS_PER_MEASUREMENT = 60
# Within one frame, two points do.
_POINTS_PER_POSE_MEASUREMENT = 2
# What the fit leaves wrong: the place in centimetres, the roll in centimetres a metre, the heading and the phase.
_PLACE_ERROR_CM, _ROLL_ERROR_CM, _HEADING_ERROR_RAD, _PHASE_ERROR = 3, 2, 0.12, 0.7
# The usual offset at the soles, the knees and the trunk, for the right person.
_ERROR_HEIGHTS_M, _ERRORS_CM = (0, 0.6, 1.1), (2.5, 1.8, 1)
# How much a hull's fatness differs from a mask's: all round, and in each of the other patterns.
_FATNESS_ALL_ROUND_CM, _FATNESS_CM = 0.6, 0.4
# The lower body thickens from the hips down, and the upper from the waist over this length.
_HIPS_M, _WAIST_M, _UPPER_BODY_M = 0.9, 0.95, 0.75
# A clip differs from a walk by more than enrolled walks do from each other: at a point, and in a whole pattern.
_HABIT_VARIANCE_FACTOR, _HABIT_PATTERN_FACTOR = 1.3, 3
# The shares of calibrations that are good and rough, and the standard deviation in metres of the stature by each.
_CALIBRATIONS = ((0.7, 0.018), (0.3, 0.08))
# Far out the density levels off, so that a wrong floor can't overrule the shape.
_LEAST_STATURE_DENSITY_PER_M = 0.05


@dataclass(frozen=True, eq=False)
class Scale:
    """Turns offsets into centimetres, and removes what a slightly different pose in each frame would explain.

    Attributes
    ----------
    heights_m, centimetres : Floats
        (frames, points): each point's place on the standard body, and its pixel's size.
    normals, forwards : Floats
        (frames, points, 3) and (frames, 3): unit vectors.
    pose_slopes : Floats
        (frames, points, 6): centimetres for a usual error of place, size, lean, heading and phase.
    """

    heights_m: Floats
    centimetres: Floats
    normals: Floats
    forwards: Floats
    pose_slopes: Floats

    @classmethod
    def at(cls, alignment: Alignment, turn_slopes_px: Floats, phase_slopes_px: Floats) -> Self:
        places_m, normals, pixel_m = alignment.surface()
        across = np.cross(alignment.sight, [0, 0, 1])[..., None]
        sideways, upwards, centimetres = (normals @ across)[..., 0], normals[..., 2], 100 * pixel_m
        rolling = sideways * places_m[..., 2] - upwards * (places_m @ across)[..., 0]
        slopes = [_PLACE_ERROR_CM * sideways, _PLACE_ERROR_CM * upwards, (normals * places_m).sum(axis=2)]
        slopes += [_ROLL_ERROR_CM * rolling, _HEADING_ERROR_RAD * turn_slopes_px * centimetres]
        slopes += [_PHASE_ERROR * phase_slopes_px * centimetres]
        forwards, heights_m = alignment.poses()[..., 0], places_m[..., 2] + PIVOT_M
        return cls(heights_m, centimetres.astype(np.float32), normals, forwards, np.dstack(slopes).astype(np.float32))

    def in_centimetres(self, offsets_px: Floats) -> Floats:
        """From (walks, frames, points) to (frames, points, walks). Neighbours even out the rounding to pixels."""
        offsets_px = (np.roll(offsets_px, 1, axis=2) + 2 * offsets_px + np.roll(offsets_px, -1, axis=2)) / 4
        return np.ascontiguousarray((offsets_px * self.centimetres).transpose(1, 2, 0))

    def without_pose(self, offsets_cm: Floats, weights: Floats | None = None) -> Floats:
        """`weights` (frames, points) are inverse variances; by default legs count for less than the trunk."""
        if weights is None:
            weights = (np.interp(self.heights_m, _ERROR_HEIGHTS_M, _ERRORS_CM) ** -2 / 2).astype(np.float32)
        return _without(self.pose_slopes, offsets_cm, weights, _POINTS_PER_POSE_MEASUREMENT)

    def fatness_slopes(self) -> Floats:
        """(frames, points, 5): the usual ways in which a hull is fatter or thinner than a mask of the same body."""
        ahead, upwards = (self.normals @ self.forwards[..., None])[..., 0], self.normals[..., 2]
        deep_not_wide = 2 * ahead**2 + upwards**2 - 1
        upper, lower = np.clip([(self.heights_m - _WAIST_M) / _UPPER_BODY_M, 1 - self.heights_m / _HIPS_M], 0, 1)
        patterns = _FATNESS_CM * np.array([deep_not_wide, upwards**2, upper, lower])
        return np.stack([np.full_like(upper, _FATNESS_ALL_ROUND_CM), *patterns], 2, dtype=np.float32)


def quick_costs(scale: Scale, offsets_px: Floats) -> Floats:
    """(walks,): enough to shortlist by."""
    return np.asarray(_costs(scale.without_pose(scale.in_centimetres(offsets_px)), np.float32(1)).mean(axis=(0, 1)))


def point_costs(scale: Scale, offsets_px: Floats, owners: Integers, *, reweight: bool, fatness: bool) -> Floats:
    """(frames, points, people), from the offsets (walks, frames, points) of walks whose people are `owners`.

    With `reweight`, a point counts for less where one person's walks differ among themselves, or where even the closest
    people are all wrong: at a bag, a hole in the mask, or a foot placed for a turn.
    """
    walks = scale.in_centimetres(offsets_px)
    belongs = np.eye(owners.max() + 1, dtype=np.float32)[owners]
    people = walks @ (belongs / belongs.sum(axis=0))
    weights, lasting = np.full(scale.heights_m.shape, 0.5, np.float32), [np.zeros_like(people[..., :1])]
    if reweight:
        spare_walks = max(len(owners) - people.shape[2], 1)
        habits = scale.without_pose(walks - people[..., owners]) / np.float32(np.sqrt(spare_walks))
        variances = _MASK_NOISE_CM2 + _HABIT_VARIANCE_FACTOR * (habits**2).sum(axis=2)
        rest = scale.without_pose(people)
        closest = np.argsort(_costs(rest, 1 / variances[..., None]).mean(axis=(0, 1)))[:_CLOSEST_PEOPLE]
        least = np.sort(rest[..., closest] ** 2, axis=2)[..., :2].mean(axis=2)
        weights = 1 / (variances + cv2.blur(least, (_WEIGHED_TOGETHER_POINTS, 1)))
        lasting.append(_HABIT_PATTERN_FACTOR * habits)
    if fatness:
        lasting.append(scale.without_pose(scale.fatness_slopes(), weights))
    rest, slopes = scale.without_pose(people, weights), np.dstack(lasting)
    rest = _without(
        slopes.reshape(weights.size, -1), rest.reshape(weights.size, -1), weights.ravel(), _POINTS_PER_MEASUREMENT
    )
    return _costs(rest.reshape(people.shape), 2 * weights[..., None])


def stature_evidence(errors_m: Floats) -> Floats:
    """The log likelihood of errors of stature, at most 0. Calibrations are good, or now and then rough."""
    densities = sum(share / sd_m * np.exp(-((errors_m / sd_m) ** 2) / 2) for share, sd_m in _CALIBRATIONS)
    peak = sum(share / sd_m for share, sd_m in _CALIBRATIONS)
    return np.asarray(np.log((densities + _LEAST_STATURE_DENSITY_PER_M) / (peak + _LEAST_STATURE_DENSITY_PER_M)))


def _costs(offsets_cm: Floats, weights: Floats | np.float32) -> Floats:
    return np.asarray(np.log1p(offsets_cm**2 * weights))


def _without(slopes: Floats, values: Floats, weights: Floats, ridge: float) -> Floats:
    """What is left of the columns of `values` after a weighted ridge regression on the columns of `slopes`."""
    weighted = (slopes * weights[..., None]).mT
    system = weighted @ slopes + ridge * np.eye(slopes.shape[-1], dtype=np.float32)
    return np.asarray(values - slopes @ np.linalg.solve(system, weighted @ values))
