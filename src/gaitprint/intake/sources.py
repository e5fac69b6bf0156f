"""Reading any kind of WALK, in the one way that enrolment, identification and evaluation share."""

import os
from collections.abc import Sequence
from itertools import pairwise

from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.intake.walks import read_walks
from gaitprint.motion.pace import check_pace

PathLike = str | os.PathLike[str]
Source = PathLike | AnyWalk | Sequence[AnyWalk]
"""A video, a folder or archive of frames, a rig's folder, or passes that are in memory already."""


def read_passes(source: Source, options: ReadOptions | None = None) -> list[AnyWalk]:
    """Read footage into passes: each crossing of the view by one person.

    Every function that takes a walk reads it in this way, and also takes what this returns. So footage that is used
    several times needs reading only once.

    Parameters
    ----------
    source : Source
        A video, a folder or archive of frames or masks, or a rig's folder. Passes that were read already are returned
        as they are.
    options : ReadOptions, optional
        How the footage is read. By default all of it, with the segmenter ``auto``.

    Returns
    -------
    list of Walk or HullWalk
        The usable passes, of anyone, in order of appearance; never none. With a rig, a single `HullWalk`: the longest
        pass, or the one that the options' ``track`` names.

    Raises
    ------
    InputError
        If the footage can't be read or shows no usable walk. The error says what it shows instead.
    UsageError
        If `source` is neither one path nor passes, or there is no such segmenter.

    Notes
    -----
    A pass needs the whole body in view for one gait cycle, which is two steps. Without the person model
    (`fetch_model`), the camera must be fixed. See :doc:`/docs/footage`.
    """
    if isinstance(source, Walk | HullWalk):
        return [source]
    if not isinstance(source, str | os.PathLike):
        if not source or not all(isinstance(walk, AnyWalk) for walk in source):
            raise UsageError("a walk is one path, or passes that were read already")
        return list(source)
    if options and options.rig:
        from gaitprint.intake.hull_walks import read_hull_walk

        walk = read_hull_walk(source, options)
        check_pace(walk)
        return [walk]
    return [*read_walks(source, options)]


def read_every_pass(source: Source, options: ReadOptions) -> list[AnyWalk]:
    """Like `read_passes`, but of a rig's passes all, and not only the longest."""
    if not options.rig or options.track or not isinstance(source, str | os.PathLike):
        return read_passes(source, options)
    from gaitprint.intake.hull_walks import hull_passes, read_hulls

    passes = hull_passes(read_hulls(source, options))
    check_pace(max(passes, key=len))
    return [*passes]


def read_one_person(source: Source, options: ReadOptions | None = None) -> list[AnyWalk]:
    """Like `read_passes`, but refuses footage in which two passes overlap in time, as they can't be one person's."""
    passes = read_passes(source, options)
    ordered = sorted(passes, key=lambda walk: (walk.origin.sha256, walk.times[0]))
    if any(a.origin.sha256 == b.origin.sha256 and b.times[0] <= a.times[-1] for a, b in pairwise(ordered)):
        tracks = ", ".join(f"{walk.origin.track} ({walk.times[0]:.1f} to {walk.times[-1]:.1f})" for walk in passes)
        cause = f"several people walk here at once, in tracks {tracks}"
        raise InputError(passes[0].origin.name, cause, "say which with --track; `gaitprint segment` shows them")
    return passes
