"""What `hull-fit` keeps of a 3D walk: one cycle, in the body's own frame and at a standard size."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitprint.core.arrays import Arrays, Floats, Integers
from gaitprint.core.runs import Hulls
from gaitprint.core.walk import HullWalk
from gaitprint.geometry.projection import floor_poses
from gaitprint.motion.gait import Gait
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.motion.tight_hulls import tight_hulls

PHASES = 32
STATURE_M = 1.7
PIVOT_M = 0.92


@dataclass(frozen=True, eq=False)
class Template:
    """Phase 0 is where the left foot passes the right.

    Attributes
    ----------
    hulls : Hulls
        Of the cycle.
    hull_of_phase : Integers
        (PHASES,) the hull nearest to each phase.
    to_body : Floats
        (PHASES, 4, 4) from that hull's metres to the body's frame: x forwards, z up, the walker scaled to `STATURE_M`,
        and the origin `PIVOT_M` above the floor under the trunk.
    stature_m : float
        The walker's true size; NaN if the rig's scale is only assumed.
    """

    hulls: Hulls
    hull_of_phase: Integers
    to_body: Floats
    stature_m: float

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        hulls = Hulls(arrays["runs"], arrays["starts"], arrays["voxel_m"].item())
        return cls(hulls, arrays["hull_of_phase"], arrays["to_body"], arrays["stature_m"].item())

    def posed(self, poses: Floats, phases: Integers) -> tuple[Integers, Floats]:
        """The hulls and their poses for the projector, given the poses (n, 3, 4) of the body's frame."""
        return self.hull_of_phase[phases % PHASES], poses @ self.to_body[phases % PHASES]

    def along(self, gait: Gait) -> tuple[Hulls, Floats]:
        """A hull for each frame of a walk, and the poses (frames, 4, 4) in which they walk its path in step with it."""
        hulls, poses = self.posed(np.linalg.inv(_to_body(gait)), phases_at(gait, gait.times))
        return self.hulls.take(hulls), poses


def template_arrays(walk: HullWalk) -> Arrays:
    """A `Template` as a signature, from the cycle in the middle of the path, where most cameras see the walker."""
    gait = hull_gait(walk)
    cycle = gait.middle_cycle
    phases = (np.arange(PHASES) / PHASES + (0 if gait.left_foot_passes[cycle[0]] else 0.5)) % 1
    frames = gait.frames_at(np.interp(phases, [0, 0.5, 1], gait.mid_stance_times[cycle]))
    kept, hull_of_phase = np.unique(frames, return_inverse=True)
    hulls = tight_hulls(walk, gait, kept)
    return {
        "runs": hulls.runs,
        "starts": hulls.starts,
        "voxel_m": np.array(hulls.voxel_m),
        "hull_of_phase": hull_of_phase,
        "to_body": _to_body(gait)[frames],
        "stature_m": np.array(gait.stature_m if walk.to_scale else np.nan),
    }


def usual_step(gait: Gait) -> float:
    """The time between mid-stances. One step is enough, unlike for `Gait.step_period`."""
    return float(np.quantile(np.diff(gait.mid_stance_times), 0.5, method="lower"))


def phases_at(gait: Gait, times: Floats) -> Integers:
    """Places in a template's cycle, which go on rising past `PHASES`."""
    steps, keys = times / usual_step(gait), gait.mid_stance_times / usual_step(gait)
    # A slow first step can last as long as two, so the feet say whether the steps between key frames are odd or even.
    odd = np.diff(gait.left_foot_passes)
    between = np.maximum(2 * np.round((np.diff(keys) - odd) / 2) + odd, 2 - odd)
    counts = np.cumsum([not gait.left_foot_passes[0], *between])
    return np.asarray(np.round((steps + np.interp(steps, keys, counts - keys)) * PHASES / 2), int)


def _to_body(gait: Gait) -> Floats:
    """(frames, 4, 4): from the rig's world to the body's frame."""
    to_body = np.tile(np.eye(4), (len(gait.times), 1, 1))
    to_body[:, :3] = floor_poses(gait.floor_m, (0, 0), -gait.heading_rad) * (STATURE_M / gait.stature_m)
    to_body[:, 2, 3] -= PIVOT_M
    return to_body
