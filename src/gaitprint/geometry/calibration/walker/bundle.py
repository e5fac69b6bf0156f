"""Bundle adjustment of a rig on one person's joints and outlines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import cv2
import numpy as np

from gaitprint.core.arrays import Flags, Floats
from gaitprint.core.camera import Camera, Rig
from gaitprint.geometry.calibration.walker.joints import (
    ANKLE,
    ELBOW,
    HIP,
    KNEE,
    SHOULDER,
    WRIST,
    Joints,
    by_limb,
    triangulated,
)
from gaitprint.geometry.calibration.walker.priors import FOCAL_SPREAD
from gaitprint.geometry.tangents import Outlines, mismatch, outline_corners, tangent_angles

Known = Literal["nothing", "lenses", "poses"]

# A camera's unknowns: a turn, a shift, the logarithm of a zoom and the first distortion coefficient.
_TURN, _SHIFT, _ZOOM, _DISTORTION, _PER_CAMERA = slice(0, 3), slice(3, 6), 6, 7, 8
_FREE = {"nothing": _PER_CAMERA, "lenses": _ZOOM, "poses": 0}
# The lenses of one rig are more alike than any two are.
_ZOOM_SPREAD_ALIKE, _DISTORTION_SPREAD = 0.15, 0.05
_INSTANTS, _TICK_S = 100, 1 / 30  # So many are fitted, from among those of a usual frame rate.
# The limit of a joint's error shrinks from round to round. Outlines join in once the cameras are close.
_LIMITS_STATURES, _OUTLINES_FROM_STATURES = (0.2, 0.1, 0.05, 0.03, 0.02, 0.02, 0.02), 0.03
_ROUGH_ROUNDS, _EVALUATIONS_A_ROUND = 4, 4  # Few, as each round changes the weights anyway.
_BONES = np.array([(SHOULDER, HIP), (HIP, KNEE), (KNEE, ANKLE), (SHOULDER, ELBOW), (ELBOW, WRIST)]).T
# Usual errors: of the logarithm of a bone's length, and of an outline's tangents as a share of the person's size.
_BONE_NOISE, _OUTLINE_NOISE = 0.1, 0.005
_SHORTEST_BONE_M = 1e-3  # Joints that no one saw coincide.
_GAUGE_WEIGHT = 100  # Far above any measurement's.
# A pose model's errors last while the view of the body does, so instants are worth only so many a second.
_INDEPENDENT_PER_S = 2.0


@dataclass(frozen=True, eq=False)
class Adjusted:
    """The cameras, and for each: the standard errors of its direction and of its focal length, and its joints' error.

    Attributes
    ----------
    offsets_s : Floats
        (walks, cameras), what each camera's clock shows when the rig's shows zero.
    joints_m : Floats
        (instants, joints, 2 sides, 3); NaN for a joint that fewer than two cameras saw.
    instants : Floats
        (instants, 2): the walk's index, and the time on the rig's clock.
    focal_stds : Floats
        As shares.
    errors_px, errors_statures : Floats
        Medians.
    """

    rig: Rig
    offsets_s: Floats
    joints_m: Floats
    instants: Floats
    turn_stds_deg: Floats
    focal_stds: Floats
    errors_px: Floats
    errors_statures: Floats


def adjust(
    rig: Rig, walks: Sequence[Sequence[Joints]], offsets_s: Floats, known: Known, *, roughly: bool = False
) -> Adjusted:
    """Refine what isn't `known` of rough cameras, and their clocks.

    The joints are triangulated anew for every trial of the cameras, so they are no unknowns themselves.
    """
    from scipy.optimize import least_squares

    instants, seconds = shared_instants(walks, offsets_s)
    state = np.zeros(len(rig) * _PER_CAMERA + offsets_s.size)
    free = np.append(np.tile(np.arange(_PER_CAMERA) < _FREE[known], len(rig)), np.ones(offsets_s.size, bool))
    for limit in _LIMITS_STATURES[: _ROUGH_ROUNDS if roughly else None]:
        problem = _Problem(rig, walks, offsets_s, instants, state, limit, _INDEPENDENT_PER_S * seconds / len(instants))
        fit = least_squares(problem.residuals, state[free], args=(free,), x_scale="jac", max_nfev=_EVALUATIONS_A_ROUND)
        state[free] = fit.x
    cameras, (points_m, errors) = problem.cameras(state), problem.joint_errors(state)
    points_m[(problem.confidence > 0).sum(axis=0) < 2] = np.nan
    covariance = np.zeros((len(state), len(state)))
    covariance[np.ix_(free, free)] = np.linalg.pinv(fit.jac.T @ fit.jac, hermitian=True)
    distances = np.where(problem.confidence > 0, np.linalg.norm(errors, axis=-1), np.nan)
    return Adjusted(
        cameras,
        offsets_s + state[len(rig) * _PER_CAMERA :].reshape(offsets_s.shape),
        points_m,
        instants,
        *_standard_errors(len(rig), covariance),
        np.nanmedian(distances * problem.statures_px, axis=(1, 2, 3)),
        np.nanmedian(distances, axis=(1, 2, 3)),
    )


def shared_instants(walks: Sequence[Sequence[Joints]], offsets_s: Floats) -> tuple[Floats, float]:
    """Some instants at which two cameras or more see the person, and how long they do in all."""
    found = []
    for index, (seen, offsets) in enumerate(zip(walks, offsets_s, strict=True)):
        spans = np.array([joints.times_s[[0, -1]] for joints in seen]) - offsets[:, None]
        times = np.arange(spans.min(), spans.max(), _TICK_S)
        viewers = sum(np.isfinite(joints.frames_at(times + at)[1]) for joints, at in zip(seen, offsets, strict=True))
        found.append(np.column_stack([np.full(len(times), index), times])[viewers >= 2])
    shared = np.concatenate(found)
    return shared[np.linspace(0, len(shared) - 1, min(_INSTANTS, len(shared) // 2)).astype(int)], len(shared) * _TICK_S


class _Problem:
    """One round: sides and robust weights are settled at `state`. Arrays are by camera, instant, joint and side."""

    def __init__(
        self,
        rig: Rig,
        walks: Sequence[Sequence[Joints]],
        offsets_s: Floats,
        instants: Floats,
        state: Floats,
        limit: float,
        worth: float,
    ) -> None:
        self._rig, self._walk, self._worth = rig, instants[:, 0].astype(int), min(worth, 1) ** 0.5
        self._began = state[len(rig) * _PER_CAMERA :].reshape(offsets_s.shape).copy()
        self._made: dict[tuple[int, bytes], Camera] = {}
        sampled = [
            [
                _sampled(seen[camera], rig[camera], instants[self._walk == index, 1] + at)
                for index, (seen, at) in enumerate(zip(walks, (offsets_s + self._began)[:, camera], strict=True))
            ]
            for camera in range(len(rig))
        ]
        self._pixels, self._speeds, self.confidence, statures_px, self._corners, self._between = (
            np.array([np.concatenate([walk[part] for walk in own]) for own in sampled]) for part in range(6)
        )
        self.statures_px = statures_px[..., None, None]
        self.confidence = self.confidence * ((self.confidence > 0).sum(axis=0) >= 2)
        self._weights = self.confidence
        self._settle_sides(state, limit)
        for _ in range(2):
            self._weights = self.confidence / (1 + (self.joint_errors(state)[1] ** 2).sum(axis=-1) / limit**2)
        self._limit, points_m = limit, self.joint_errors(state)[0]
        whole = (self.confidence > 0).any(axis=0)
        self._bone_weights = (whole[:, _BONES[0]] & whole[:, _BONES[1]]) + 1e-9
        self._bone_weights /= 1 + (self._bone_errors(points_m)[0] / _BONE_NOISE) ** 2
        self._size = self._bone_errors(points_m)[1]
        self._outline_weights = None
        if limit <= _OUTLINES_FROM_STATURES:
            self._outline_weights = np.nan_to_num(1 / (1 + (self._outline_errors(state) / _OUTLINE_NOISE) ** 2))

    def cameras(self, state: Floats) -> Rig:
        own = state[: len(self._rig) * _PER_CAMERA].reshape(-1, _PER_CAMERA)
        for key, change in enumerate(own):
            if (key, change.tobytes()) not in self._made:
                self._made[key, change.tobytes()] = _changed(self._rig[key], change)
        return tuple(self._made[key, change.tobytes()] for key, change in enumerate(own))

    def joint_errors(self, state: Floats) -> tuple[Floats, Floats]:
        """The joints in space, and their errors (..., 2) in each picture, in statures."""
        cameras = self.cameras(state)
        pixels = self._pixels + self._speeds * self._delays_s(state)[..., None, None, None]
        rays = np.nan_to_num([camera.rays(own) for camera, own in zip(cameras, pixels, strict=True)])
        centres_m = np.array([camera.centre_m for camera in cameras])[:, None, None, None]
        scales = np.array([camera.matrix[1, 1] for camera in cameras])[:, None, None, None] / self.statures_px
        points_m = triangulated(centres_m, rays, self._weights)
        towards = points_m - centres_m
        errors = (towards / np.sqrt(np.vecdot(towards, towards))[..., None] - rays) * scales[..., None]
        flat = errors.reshape(len(cameras), -1, 3) @ np.array([camera.rotation[:2].T for camera in cameras])
        return points_m, flat.reshape(*errors.shape[:-1], 2)

    def residuals(self, unknowns: Floats, free: Flags) -> Floats:
        state = np.zeros(len(free))
        state[free] = unknowns
        points_m, errors = self.joint_errors(state)
        bones, size = self._bone_errors(points_m)
        measured = [
            errors * np.sqrt(self._weights)[..., None] / self._limit,
            bones * np.sqrt(self._bone_weights) / _BONE_NOISE,
        ]
        if self._outline_weights is not None:
            measured.append(
                np.nan_to_num(self._outline_errors(state)) * np.sqrt(self._outline_weights) / _OUTLINE_NOISE
            )
        own = state[: len(self._rig) * _PER_CAMERA].reshape(-1, _PER_CAMERA)
        zoom = own[:, _ZOOM].mean()
        priors = [
            [zoom / FOCAL_SPREAD],
            (own[:, _ZOOM] - zoom) / _ZOOM_SPREAD_ALIKE,
            own[:, _DISTORTION] / _DISTORTION_SPREAD,
        ]
        # The first camera, its clock and the walker's size hold the world in place.
        gauge = _GAUGE_WEIGHT * np.concatenate([own[0, :_ZOOM], state[own.size :: len(own)], [size - self._size]])
        return np.concatenate([*(self._worth * part.ravel() for part in measured), *priors, gauge])

    def _delays_s(self, state: Floats) -> Floats:
        return np.asarray(
            (state[len(self._rig) * _PER_CAMERA :].reshape(self._began.shape) - self._began)[self._walk].T
        )

    def _settle_sides(self, state: Floats, limit: float) -> None:
        """Swap left and right in one camera at a time, wherever the cameras then agree better."""

        def costs() -> Floats:
            errors = (self.joint_errors(state)[1] ** 2).sum(axis=-1)
            return by_limb((self.confidence * np.log1p(errors / limit**2)).sum(axis=(0, 3)))

        def swap(camera: int, where: Flags) -> None:
            for array in (self._pixels, self._speeds, self.confidence):
                array[camera][where] = array[camera][where][:, ::-1]

        for camera in [*range(len(self._rig))] * 2:
            before = costs()
            swap(camera, np.ones(before.shape, bool))
            swap(camera, costs() >= before)

    def _bone_errors(self, points_m: Floats) -> tuple[Floats, float]:
        """How far each bone is from its usual length, and the size of them all, as logarithms."""
        lengths = np.log(np.linalg.norm(points_m[:, _BONES[0]] - points_m[:, _BONES[1]], axis=-1) + _SHORTEST_BONE_M)
        usual = np.average(lengths, axis=(0, 2), weights=self._bone_weights)
        return lengths - usual[:, None], float(usual.mean())

    def _outline_errors(self, state: Floats) -> Floats:
        """(pairs, instants, 2): the mismatch of the outer epipolar tangents; NaN where there are none."""
        cameras = self.cameras(state)
        outlines = [
            Outlines(camera.centre_m, camera.rays(corners.reshape(-1, *corners.shape[2:])))
            for camera, corners in zip(cameras, self._corners, strict=True)
        ]
        shares = (self._between[..., 0] + self._delays_s(state) * self._between[..., 1])[..., None]
        errors = []
        for pair in combinations(range(len(cameras)), 2):
            ends = [one.reshape(-1, 2, 2) for one in tangent_angles(*(outlines[index] for index in pair))]
            errors.append(
                mismatch(
                    *(
                        one[:, 0] + shares[index] * (one[:, 1] - one[:, 0])
                        for index, one in zip(pair, ends, strict=True)
                    )
                )
            )
        return np.array(errors)


def _sampled(joints: Joints, camera: Camera, times_s: Floats) -> tuple[Floats, ...]:
    """Joints at these times; the outlines before and after each; how far it is between them, and how fast it goes."""
    points, speeds, confidence, statures_px = joints.at(times_s)
    before, shares = joints.frames_at(times_s)
    corners = outline_corners(joints.masks.take(np.column_stack([before, before + 1]).ravel()), camera.size)
    between = np.column_stack([shares, 1 / np.diff(joints.times_s)[before]])
    return (
        points[..., :2],
        speeds[..., :2],
        confidence,
        statures_px,
        corners.reshape(-1, 2, *corners.shape[1:]),
        between,
    )


def _changed(camera: Camera, change: Floats) -> Camera:
    rotation = camera.rotation @ np.asarray(cv2.Rodrigues(change[_TURN])[0], float)
    matrix, distortions = camera.matrix.copy(), camera.distortions.astype(float)
    matrix[[0, 1], [0, 1]] *= np.exp(change[_ZOOM])
    distortions[0] += change[_DISTORTION]
    translation_m = -rotation @ (camera.centre_m + change[_SHIFT])
    return replace(camera, matrix=matrix, distortions=distortions, rotation=rotation, translation_m=translation_m)


def _standard_errors(count: int, covariance: Floats) -> tuple[Floats, Floats]:
    """Of each camera's direction relative to the others' in degrees, and of its focal length as a share."""
    own = covariance[: count * _PER_CAMERA, : count * _PER_CAMERA].reshape(count, _PER_CAMERA, count, _PER_CAMERA)
    centring = np.eye(count) - 1 / count
    turns = np.einsum("ci,iaja,cj->c", centring, own[:, _TURN, :, _TURN], centring)
    return np.degrees(np.sqrt(np.abs(turns))), np.sqrt(np.abs(own[:, _ZOOM, :, _ZOOM].diagonal()))
