"""A walker in a few numbers that a witness could use (Lee 2002, 7.4), each with its uncertainty."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from gaitprint.core.walk import AnyWalk
from gaitprint.motion.floor_traits import floor_traits, floor_view, gait_on_the_floor
from gaitprint.motion.measurement import Findings, Measurement, pooled
from gaitprint.motion.pace import any_rhythm
from gaitprint.motion.period import SAME_RHYTHM, frame_interval
from gaitprint.motion.side_traits import View, side_traits
from gaitprint.motion.side_view import side_view
from gaitprint.motion.symmetry import if_conclusive
from gaitprint.motion.viewpoint import viewpoint_deg

# Cadence drifts, and paths bend, so a long walk is measured in parts. More parts or frames add time but no precision.
_STEPS_A_PART, _MOST_PARTS, _MOST_FRAMES_A_STEP = 8, 12, 30
_CADENCE_WALK_TO_WALK = 0.022  # The standard deviation between the walks of one person, as a share.


@dataclass(frozen=True)
class Traits:
    """What can be said of a walk in plain measures.

    None is unknown. Times need a frame rate, metres a calibration, and the rest a side view or a rig.

    Attributes
    ----------
    cadence_steps_per_min : float or None
        Steps a minute.
    stature_m : float or None
        The highest that the head gets, in metres. It is 1 to 3 cm under the standing height.
    stride_m : float or None
        The length of two steps, in metres.
    speed_m_per_s : float or None
        In metres a second.
    stride_over_height : float or None
        The length of two steps, in heights of the walker.
    symmetry : float or None
        1 where left and right steps are alike in length and time, and lower for a limp.
    arm_swing_over_height : float or None
        By how much the outline at the forearms widens and narrows with each step.
    trunk_lean_deg : float or None
        The forward lean from waist to shoulders, in degrees. A bag or a coat counts as body.
    build_over_height : float or None
        The depth of the trunk, from front to back.
    """

    cadence_steps_per_min: float | None = None
    stature_m: float | None = None
    stride_m: float | None = None
    speed_m_per_s: float | None = None
    stride_over_height: float | None = None
    symmetry: float | None = None
    arm_swing_over_height: float | None = None
    trunk_lean_deg: float | None = None
    build_over_height: float | None = None


@dataclass(frozen=True)
class Profile:
    """Each trait is either in `traits` with its `uncertainty`, or in `left_out` with the reason.

    The uncertainty is half the width of a 95% interval, in the trait's own unit.
    """

    traits: Traits
    uncertainty: Traits
    left_out: Mapping[str, str]


def measure_pass(walk: AnyWalk) -> Findings:
    """Every trait of one pass. Raises `InputError` if it holds no gait cycle, or its calibration can't place it."""
    rhythm, names = any_rhythm(walk), [field.name for field in fields(Traits)]
    gait = gait_on_the_floor(walk)
    if not isinstance(gait, str):
        # Legs that are fitted through a calibration find the steps a second time, and may settle a doubt or raise one.
        rhythm = replace(rhythm, clear=abs(math.log(gait.step_period / rhythm.period)) < SAME_RHYTHM)
    if not rhythm.clear:
        doubt = "the steps can't be told from other rhythms in the outline, such as the stride"
        return dict.fromkeys(names, doubt) | {"stature_m": floor_traits(walk, gait, doubt)["stature_m"]}
    flat = side_view(walk)
    flat = flat.take(slice(None, None, int(rhythm.period / frame_interval(flat) / _MOST_FRAMES_A_STEP) + 1))
    count = max(round(len(flat) * frame_interval(flat) / rhythm.period / _STEPS_A_PART), 1)
    parts = [flat.take(part) for part in np.array_split(np.arange(len(flat)), count)[:: math.ceil(count / _MOST_PARTS)]]
    views = [View(*viewpoint_deg(part)) if isinstance(gait, str) else floor_view(walk, gait, part) for part in parts]
    findings = pooled([side_traits(part, rhythm, view) for part, view in zip(parts, views, strict=True)])
    steps_per_min = 60 / rhythm.period
    cadence = Measurement(steps_per_min, steps_per_min * rhythm.error, steps_per_min * _CADENCE_WALK_TO_WALK)
    findings["cadence_steps_per_min"] = cadence if walk.timed else "these frames have no rate; give --fps"
    findings |= floor_traits(walk, gait, findings["cadence_steps_per_min"])
    return {name: findings[name] for name in names}


def profile(passes: Sequence[Findings]) -> Profile:
    """One person's traits, from the `measure_pass` of each of their passes."""
    findings = pooled(passes)
    if isinstance(findings["symmetry"], Measurement):
        findings["symmetry"] = if_conclusive(findings["symmetry"])
    measured = {name: found for name, found in findings.items() if isinstance(found, Measurement)}
    return Profile(
        Traits(**{name: found.value for name, found in measured.items()}),
        Traits(**{name: found.margin for name, found in measured.items()}),
        {name: found for name, found in findings.items() if isinstance(found, str)},
    )
