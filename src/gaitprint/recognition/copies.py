"""Whether footage is a copy of other footage, whatever was done to its rate, size, crop, handedness or encoding.

Two walks of one person share their shape and rhythm. A copy also shares what is accidental: the detail of each frame,
the instant of the step at which it was taken, and the walker's place in it. The limits were set on real footage, and
docs/gallery.md has the error rates.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from gaitprint.core.errors import InputError
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.geometry.projection import project_hulls
from gaitprint.motion.side_view import side_view
from gaitprint.recognition.frame_pairs import ColumnMap, FramePairs, pair_frames

# Real walks of one person reached 2,200.
_LEAST_CLOSENESS = 2400
# What masks of one frame differ by anyway. No closer agreement counts for more.
_LAG_NOISE, _DRIFT_NOISE_HEIGHTS = 0.0033, 0.0003
# Beyond this, the drift says only that the path is no help, as it is on a treadmill and in tight crops.
_MOST_DRIFT_HEIGHTS = 0.01
# With fewer frames, a frame's own detail is partly its pose, which another walk can repeat.
_ENOUGH_FRAMES = 40
# Where the placement is known beforehand, real walks drifted by 0.0025 and more.
_IN_PLACE_HEIGHTS = 0.0022


def require_no_copy(probes: Sequence[AnyWalk], enrolled: Sequence[AnyWalk], name: str) -> None:
    """Raise `InputError` if any of `probes` is a copy of one of `enrolled`, which are the passes of `name`."""
    for probe, known in copies_among(probes, enrolled):
        cause = (
            f"this footage looks like a copy of {known.origin.name}, enrolled as {name}: "
            "their masks agree frame for frame, so its likeness is no evidence"
        )
        raise InputError(probe.origin.name, cause, "verify another recording")


def copies_among(probes: Sequence[AnyWalk], enrolled: Sequence[AnyWalk]) -> Iterator[tuple[AnyWalk, AnyWalk]]:
    """Each of `probes`, the passes of one recording, with each of `enrolled` that shows the same frames.

    A clip is also a copy of the 3D walk that was carved from it. Half of the shorter pass must be in the longer.
    """
    doubtful = []
    for probe, known in product(probes, enrolled):
        paired = [pairs for views in _views(probe, known) if (pairs := pair_frames(*views))]
        if any(_closeness(pairs) > _LEAST_CLOSENESS or _in_place(pairs, pairs.whole_picture) for pairs in paired):
            yield probe, known
        else:
            doubtful += [(probe, known, pairs) for pairs in paired]
    # One crop holds for a whole recording, so the placement that fits one pass is known beforehand for the others.
    for probe, known, pairs in doubtful:
        if any(
            _in_place(pairs, other.best_column_map) and _in_place(other, other.best_column_map)
            for other_probe, other_known, other in doubtful
            if other_probe is not probe and other_known is not known
            if other_known.origin.sha256 == known.origin.sha256 != ""
        ):
            yield probe, known


def _views(probe: AnyWalk, known: AnyWalk) -> Iterator[tuple[Walk, Walk]]:
    if isinstance(probe, HullWalk) and isinstance(known, HullWalk):
        try:
            yield side_view(probe), side_view(known)
        except InputError:
            return
    else:
        yield from product(_as_filmed(probe), _as_filmed(known))


def _as_filmed(walk: AnyWalk) -> Iterator[Walk]:
    if isinstance(walk, Walk):
        yield walk
        return
    for camera in walk.rig:
        view = Walk(project_hulls(walk.hulls, camera), walk.times, walk.timed, camera.size, walk.origin)
        yield view.take(view.silhouettes.cell_counts > 0)


def _closeness(pairs: FramePairs) -> float:
    """Grows with the shared detail and the number of frames, and falls with the lag and the drift."""
    drift = min(pairs.drift_heights(pairs.best_column_map), _MOST_DRIFT_HEIGHTS) + _DRIFT_NOISE_HEIGHTS
    frames = min(len(pairs), _ENOUGH_FRAMES) ** 0.5 * min(pairs.longer_frames / _ENOUGH_FRAMES, 1)
    return float(pairs.shared_detail * frames / (pairs.lag + _LAG_NOISE) / drift**0.5)


def _in_place(pairs: FramePairs, column_map: ColumnMap) -> bool:
    return pairs.drift_heights(column_map) < _IN_PLACE_HEIGHTS
