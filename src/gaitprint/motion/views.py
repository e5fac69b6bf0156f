"""From which sides passes show a walker. A silhouette's left side is the mirror image of its right, so they are one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gaitprint.core.errors import InputError
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.motion.direction import approach
from gaitprint.motion.stretches import stretches_of
from gaitprint.motion.walking import prediction_for

VIEWS = ("side", "oblique", "front", "rear")

# Turns from a side view. That hardly changes up to the first. Short of the second, the legs still swing across the
# picture, and a walk says little of how its walker looks head-on.
_MOST_SIDE_DEG, _LEAST_HEAD_ON_DEG = 25, 77
# A view that one stretch alone has was only swept through, in a bend.
_FEWEST_STRETCHES = 2


def views_of(passes: Iterable[AnyWalk]) -> list[str]:
    """Those of `VIEWS` from which the passes show a whole stride. A 3D walk shows all."""
    seen = set[str]()
    for walk in passes:
        with suppress(InputError):
            counts = Counter(_views(walk) if isinstance(walk, Walk) else VIEWS)
            least = _FEWEST_STRETCHES if isinstance(walk, Walk) and stretches_of(walk) else 1
            seen.update(view for view, count in counts.items() if count >= least)
    return [view for view in VIEWS if view in seen]


def _views(walk: Walk) -> Iterator[str]:
    parts = [(walk.take(stretch.frames), stretch.turn_deg) for stretch in stretches_of(walk)]
    for part, turn_deg in parts or [(walk, prediction_for(walk).view_deg[0])]:
        if turn_deg < _LEAST_HEAD_ON_DEG:
            yield "side" if turn_deg < _MOST_SIDE_DEG else "oblique"
        elif sense := approach(part):
            yield "front" if sense > 0 else "rear"
