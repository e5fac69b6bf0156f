"""What the network sees in any pass, and whether that is a person who walks."""

from gaitprint.core.errors import InputError
from gaitprint.core.walk import Walk
from gaitprint.motion.direction import walking_direction
from gaitprint.motion.memo import PassMemo
from gaitprint.motion.network import Prediction, predict
from gaitprint.motion.period import step_period
from gaitprint.motion.registration import register_frames

# A walk that is refused is lost, and one that is badly segmented looks odd, so the network must be this sure.
_LEAST_WALKING = 0.02
_USUAL_STEP_S, _USUAL_STEP_FRAMES = 0.55, 14  # 109 steps a minute; the same at 25 frames a second.

_predictions = PassMemo[Prediction]()


def period_or_usual(walk: Walk) -> float:
    """What shows no rhythm is looked at as if it had a walker's."""
    try:
        return step_period(walk)
    except InputError:
        return _USUAL_STEP_S if walk.timed else _USUAL_STEP_FRAMES


def prediction_for(walk: Walk) -> Prediction:
    """Made once for a pass, whether or not it shows a walker."""
    period = period_or_usual(walk)
    facts = (period, walking_direction(walk))
    return _predictions.of(walk, facts, lambda: predict(register_frames(walk, period=period)))


def check_walking(walk: Walk) -> None:
    """Let the network judge the pass.

    Raises
    ------
    InputError
        The pass shows another action or no upright person.
    """
    seen = prediction_for(walk)
    if seen.walking >= _LEAST_WALKING:
        return
    if seen.other_action > 0.5:
        cause = "someone moves here, but is not walking: they may be running, jumping, cycling or exercising"
        raise InputError(walk.origin.name, cause, "use a part in which they walk")
    cause = "what moves here is not a walking person: it may be a vehicle, an animal or a tree, or upside down"
    raise InputError(walk.origin.name, cause, "use footage of a person on foot, with the picture upright")
