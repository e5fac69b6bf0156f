"""Where the walker is in each frame, which way they face, how they lean, and how far through the cycle they are.

Templates have one standard size and may float above the floor or sink into it. A body that is nearer and smaller looks
the same, so this leaves shape to be compared whatever the calibration's faults, and stature to be read from the float.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.walk import Walk
from gaitprint.matching.fit.outlines import Outlines
from gaitprint.matching.fit.template import PHASES, PIVOT_M, STATURE_M, Template, phases_at, usual_step
from gaitprint.motion.gait import Gait

_UNKNOWNS = 5  # x, y, z, heading, roll
# A turn that moves an outline by a few pixels, for slopes by differences.
_TURN_RAD = np.radians(14)
# Someone who moves at under this share of their usual speed is starting or stopping, which no template shows.
_LEAST_SPEED_SHARE = 0.45
# What a slip of one phase between frames costs, in pixels of misfit, and the steps over which slips come by chance.
_SLIP_COST_PX, _SLIP_STEPS = 0.005, 0.075
# Neighbouring points share their errors, so each counts for much less than one measurement: by height over the pivot.
_POINT_HEIGHTS_M, _POINT_WEIGHTS = (-0.4, 0.1), (0.03, 0.1)
# Standard deviations of real walking. Bends are in metres a step squared, and drifts are for each step.
_PATH_BEND_M = 0.6
_FLOAT_DRIFT_M, _FLOAT_SPREAD_M = 0.1, 0.05
_HEADING_DRIFT_RAD, _HEADING_ERROR_RAD = 0.15, 0.4
_ROLL_DRIFT_RAD, _ROLL_SPREAD_RAD = 0.05, 0.15
# Larger offsets are mostly of another limb, so they level off, and the true slope is gentler than the geometry says.
_SOFT_LIMIT_PX, _SLOPE_SHARE = 5, 0.65
# Slopes by heading hold for no larger a turn in one round.
_MOST_TURN_RAD = 0.3
# Keeps the system solvable where the outlines say nothing of an unknown.
_DAMPING = 1e-2


@dataclass(frozen=True, eq=False)
class Alignment:
    """One row for each frame of the outlines.

    Attributes
    ----------
    times, steps : Floats
        Time on the walk's clock, and in steps.
    pivots_m : Floats
        (frames, 3): where the body's origin is.
    heading_rad : Floats
        Which way the body faces.
    roll_rad : Floats
        Its lean about the line of sight.
    phases : Integers
        Indices into a template's cycle.
    """

    outlines: Outlines
    times: Floats
    steps: Floats
    pivots_m: Floats
    heading_rad: Floats
    roll_rad: Floats
    phases: Integers

    def take(self, frames: slice) -> "Alignment":
        return Alignment(self.outlines.take(frames), *(getattr(self, field.name)[frames] for field in fields(self)[1:]))

    @cached_property
    def sight(self) -> Floats:
        """(frames, 3): the level unit direction from the camera to the walker."""
        level = (self.pivots_m - self.outlines.camera.centre_m) * [1, 1, 0]
        return np.asarray(level / np.linalg.norm(level, axis=1, keepdims=True))

    def poses(self, turn_rad: float = 0.0) -> Floats:
        """(frames, 3, 4) from the body's frame to the world, with the heading changed by `turn_rad`."""
        return body_poses(self.pivots_m, self.heading_rad + turn_rad, self.sight * self.roll_rad[:, None])

    def surface(self) -> tuple[Floats, Floats, Floats]:
        """Each outline point's place relative to the pivot, its unit normal, and the metres in one of its pixels."""
        rays, from_camera = self.outlines.rays, self.pivots_m - self.outlines.camera.centre_m
        # Depth within the body is unknown, so points are put on the upright plane that faces the camera.
        reach_m = (from_camera * self.sight).sum(axis=1)[:, None] / (rays @ self.sight[..., None])[..., 0]
        pixel_rad = np.linalg.norm(self.outlines.outwards, axis=2)
        places_m = rays * reach_m[..., None] - from_camera[:, None]
        return places_m, self.outlines.outwards / pixel_rad[..., None], pixel_rad * reach_m

    def offsets_px(self, templates: Sequence[Template], turn_rad: float = 0.0, later: int = 0) -> Floats:
        """(templates, frames, POINTS), with the heading and the phase changed by `turn_rad` and `later`."""
        poses = self.poses(turn_rad)
        return np.array([self.outlines.offsets_px(template, poses, self.phases + later) for template in templates])

    def turn_slopes(self, templates: Sequence[Template]) -> Floats:
        """(frames, POINTS): pixels of offset for each radian of heading."""
        left, right = (self.offsets_px(templates, turn).mean(axis=0) for turn in (_TURN_RAD, -_TURN_RAD))
        return np.asarray((left - right) / (2 * _TURN_RAD))

    def phase_slopes(self, templates: Sequence[Template]) -> Floats:
        """(frames, POINTS): pixels of offset for each phase."""
        return np.asarray((self.offsets_px(templates, later=1) - self.offsets_px(templates, later=-1)).mean(axis=0) / 2)

    def statures_m(self) -> Floats:
        """For each frame, the size at which the fitted body would stand on the floor; NaN without a scale."""
        camera_m = self.outlines.camera.centre_m[2] if self.outlines.camera.to_scale else np.nan
        return np.asarray(STATURE_M * camera_m / (camera_m - (self.pivots_m[:, 2] - PIVOT_M)))


def body_poses(pivots_m: Floats, heading_rad: Floats, lean_rad: Floats) -> Floats:
    """(frames, 3, 4) from the body's frame to the world. `lean_rad` (frames, 3) are small, level rotation vectors."""
    cosine, sine, (about_x, about_y, _) = np.cos(heading_rad), np.sin(heading_rad), lean_rad.T
    rows = [
        [cosine, -sine, about_y, pivots_m[:, 0]],
        [sine, cosine, -about_x, pivots_m[:, 1]],
        [about_x * sine - about_y * cosine, about_x * cosine + about_y * sine, np.ones_like(sine), pivots_m[:, 2]],
    ]
    return np.array(rows).transpose(2, 0, 1)


def initial_alignment(walk: Walk, gait: Gait, most_frames: int) -> Alignment:
    """A start from what one camera shows of the gait, in frames spread over the time that the walker is under way."""
    assert walk.camera
    period = usual_step(gait)
    moves_m = np.linalg.norm(gait.floor_at(walk.times + period / 4) - gait.floor_at(walk.times - period / 4), axis=1)
    moving = np.flatnonzero(moves_m >= _LEAST_SPEED_SHARE * np.median(moves_m))
    chosen = walk.take(moving[np.unique(np.linspace(0, len(moving) - 1, most_frames).round().astype(int))])
    standing_m = np.column_stack(
        [gait.floor_at(chosen.times), np.full(len(chosen), PIVOT_M * gait.stature_m / STATURE_M)]
    )
    pivots_m = walk.camera.centre_m + (standing_m - walk.camera.centre_m) * STATURE_M / gait.stature_m
    steps, phases = chosen.times / period, phases_at(gait, chosen.times)
    outlines = Outlines.of(chosen.silhouettes, walk.camera)
    return Alignment(
        outlines, chosen.times, steps, pivots_m, gait.heading_at(chosen.times), np.zeros(len(chosen)), phases
    )


def fit_alignment(
    start: Alignment, people: Sequence[Template], *, foot_is_given: bool
) -> tuple[Alignment, list[Template]]:
    """An alignment that suits the probe's most similar walks, and those: pose anyone first, and then who fits best."""
    # From the front or the rear, a wrong heading can mimic the wrong foot, so each foot gets a fit of its own.
    fits = [_rough_fit(start, people, shift) for shift in ([0] if foot_is_given else [0, PHASES // 2])]
    alignment, closest = min(fits, key=lambda fit: _misfit(fit[0].offsets_px(fit[1])).mean(axis=1).min())
    alignment = with_phases(alignment, closest, np.arange(-4, 5, 2))
    alignment = Refiner.at(start, alignment, closest[-1:]).refined(alignment, closest, 2)
    return with_phases(alignment, closest, np.arange(-1, 2)), closest


def _rough_fit(start: Alignment, people: Sequence[Template], shift: int) -> tuple[Alignment, list[Template]]:
    anyone, alignment = [people[len(people) // 2]], replace(start, phases=start.phases + shift)
    alignment = Refiner.at(start, alignment, anyone).refined(alignment, anyone, 3)
    sample = alignment.take(slice(None, None, 4))
    closest = [people[index] for index in np.argsort(_misfit(sample.offsets_px(people)).mean(axis=1))[:2]]
    return Refiner.at(start, alignment, closest[:1]).refined(alignment, closest, 2), closest


def with_phases(alignment: Alignment, templates: Sequence[Template], shifts: Integers) -> Alignment:
    """Each phase moved by the one of `shifts` that fits the templates best, changing slowly (Viterbi)."""
    costs = np.array([_misfit(alignment.offsets_px(templates, later=shift).mean(axis=0)) for shift in shifts]).T
    slips = (shifts[:, None] - shifts + PHASES // 2) % PHASES - PHASES // 2
    total, sources = costs[0], []
    for frame, steps in enumerate(np.diff(alignment.steps), 1):
        arrivals = total + _SLIP_COST_PX * slips**2 / (_SLIP_STEPS + steps)
        sources.append(arrivals.argmin(axis=1))
        total = arrivals.min(axis=1) + costs[frame]
    path = [total.argmin()]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return replace(alignment, phases=alignment.phases + shifts[path[::-1]])


@dataclass(frozen=True, eq=False)
class Refiner:
    """Gauss-Newton steps on all frames together, along a smooth path. One linearisation serves every template."""

    start: Alignment
    turn_slopes: Floats
    weighted_slopes: Floats
    precisions: Floats
    inverse: Floats

    @classmethod
    def at(cls, start: Alignment, alignment: Alignment, templates: Sequence[Template]) -> Self:
        places_m, normals, pixel_m = alignment.surface()
        rolling = (np.cross(alignment.sight[:, None], places_m) * normals).sum(axis=2)
        turn_slopes = alignment.turn_slopes(templates)
        slopes = np.dstack([normals / pixel_m[..., None], turn_slopes, rolling / pixel_m])
        weights = np.interp(places_m[..., 2], _POINT_HEIGHTS_M, _POINT_WEIGHTS)
        weighted = (slopes * weights[..., None]).transpose(0, 2, 1)
        count, each = len(alignment.steps), np.eye(len(alignment.steps))
        bending, drifting = _roughness(alignment.steps, 2), _roughness(alignment.steps, 1)
        precisions = np.array(
            [
                bending / _PATH_BEND_M**2,
                bending / _PATH_BEND_M**2,
                drifting / _FLOAT_DRIFT_M**2 + (each - 1 / count) / _FLOAT_SPREAD_M**2,
                drifting / _HEADING_DRIFT_RAD**2 + each / _HEADING_ERROR_RAD**2,
                drifting / _ROLL_DRIFT_RAD**2 + each / _ROLL_SPREAD_RAD**2,
            ]
        )
        system = np.zeros((_UNKNOWNS, count, _UNKNOWNS, count))
        system[:, np.arange(count), :, np.arange(count)] = _SLOPE_SHARE * weighted @ slopes
        system[np.arange(_UNKNOWNS), :, np.arange(_UNKNOWNS)] += precisions + _DAMPING * each
        return cls(start, turn_slopes, weighted, precisions, np.linalg.inv(system.reshape(_UNKNOWNS * count, -1)))

    def refined(self, alignment: Alignment, templates: Sequence[Template], rounds: int) -> Alignment:
        """Moved towards the mean of the templates."""
        for _ in range(rounds):
            offsets_px = _SOFT_LIMIT_PX * np.tanh(alignment.offsets_px(templates).mean(axis=0) / _SOFT_LIMIT_PX)
            state = np.vstack(
                [alignment.pivots_m.T, alignment.heading_rad - self.start.heading_rad, alignment.roll_rad]
            )
            pull = (self.weighted_slopes @ offsets_px[..., None])[..., 0].T + (self.precisions @ state[..., None])[
                ..., 0
            ]
            change = -(self.inverse @ pull.ravel()).reshape(pull.shape)
            alignment = replace(
                alignment,
                pivots_m=alignment.pivots_m + change[:3].T,
                heading_rad=alignment.heading_rad + change[3].clip(-_MOST_TURN_RAD, _MOST_TURN_RAD),
                roll_rad=alignment.roll_rad + change[4],
            )
        return alignment


def _misfit(offsets_px: Floats) -> Floats:
    return np.asarray(np.abs(offsets_px).mean(axis=-1))


def _roughness(steps: Floats, order: int) -> Floats:
    """The matrix whose quadratic form is the integral of a series' squared derivative of that order."""
    derivative = np.eye(len(steps))
    for _ in range(order):
        gaps, steps = np.diff(steps), (steps[1:] + steps[:-1]) / 2
        derivative = np.diff(derivative, axis=0) / gaps[:, None]
    return np.asarray(derivative.T @ (derivative * gaps[:, None]))
