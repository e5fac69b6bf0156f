"""Whether a pass shows a person who walks."""

from gaitprint.core.errors import InputError
from gaitprint.core.walk import Walk
from gaitprint.motion.network import predict
from gaitprint.motion.period import step_period
from gaitprint.motion.registration import register_frames

# A walk that is refused is lost, and one that is badly segmented looks odd, so the network must be this sure.
_LEAST_WALKING = 0.02
# What shows no rhythm is looked at as if it had a walker's.
_USUAL_STEP_S, _USUAL_STEP_FRAMES = 0.55, 14


def check_walking(walk: Walk) -> None:
    """Let the network judge the pass.

    Raises:
        InputError: The pass shows another action or no upright person.
    """
    try:
        period = step_period(walk)
    except InputError:
        period = _USUAL_STEP_S if walk.timed else _USUAL_STEP_FRAMES
    seen = predict(register_frames(walk, period=period))
    if seen.walking >= _LEAST_WALKING:
        return
    if seen.other_action > 0.5:
        cause = "someone moves here, but is not walking: they may be running, jumping, cycling or exercising"
        raise InputError(walk.origin.name, cause, "use a part in which they walk")
    cause = "what moves here is not a walking person: it may be a vehicle, an animal or a tree, or upside down"
    raise InputError(walk.origin.name, cause, "use footage of a person on foot, with the picture upright")
