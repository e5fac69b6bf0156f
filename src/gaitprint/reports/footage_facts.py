"""In words: how good a walk's footage is, and what a person changed in how it is read."""

from collections.abc import Sequence

import numpy as np

from gaitprint.core.errors import InputError
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, HullWalk
from gaitprint.motion.period import frame_interval, step_rhythm
from gaitprint.motion.side_view import side_view

_CAUSES = {
    "clipped": "partly outside the picture",
    "merged": "overlapping someone else",
    "standing": "standing still",
    "repeated": "repeating the frame before",
    "misshapen": "with a broken or swollen mask",
    "isolated": "long before or after the others",
    "distorted": "outside the part of the picture that the lens model covers",
}


def quality(walk: AnyWalk) -> dict[str, str]:
    """Of one pass."""
    view = side_view(walk)
    span = "{:.2f} to {:.2f} s" if walk.timed else "frames {:.0f} to {:.0f}"
    facts = {
        "Pass": f"track {walk.origin.track}, {span.format(walk.times[0], walk.times[-1])}",
        "Frames used": f"{len(walk)}, "
        + (f"at {1 / frame_interval(view):.3g} a second" if walk.timed else "with no frame rate"),
    }
    if isinstance(walk, HullWalk):
        left_out = "; ".join(f"{camera} ({cause})" for camera, cause in walk.cameras_left_out.items())
        facts |= {"Cameras used": ", ".join(one.name for one in walk.rig), "Cameras left out": left_out or "none"}
    else:
        heights = walk.silhouettes.heights_px
        left_out = "; ".join(f"{count} {_CAUSES.get(cause, cause)}" for cause, count in walk.frames_left_out.items())
        facts |= {
            "Frames left out": left_out or "none",
            "Picture": "{} \N{MULTIPLICATION SIGN} {} pixels".format(*walk.frame_size),
            "Walker's height": f"{np.median(heights):.0f} pixels ({heights.min()} to {heights.max()})",
        }
    try:
        rhythm = step_rhythm(view)
    except InputError as error:
        return facts | {"Steps": f"not counted: {error.cause}"}
    if not rhythm.clear:
        return facts | {"Steps": "not counted: their rhythm is unclear"}
    cadence = f", at {60 / rhythm.period:.0f} a minute" if walk.timed else ""
    return facts | {"Steps": f"{len(view) * frame_interval(view) / rhythm.period:.1f}{cadence}"}


def qualities(passes: Sequence[AnyWalk]) -> list[dict[str, str]]:
    """Of each pass, with its file if they come from several."""
    several = len({walk.origin.sha256 for walk in passes}) > 1
    return [({"File": walk.origin.name} if several else {}) | quality(walk) for walk in passes]


def passes_in_words(passes: Sequence[AnyWalk]) -> str:
    """Such as "door.mp4, tracks 1, 3; hall.mp4, track 2"."""
    tracks: dict[tuple[str, str], list[str]] = {}
    for walk in passes:
        tracks.setdefault((walk.origin.name, walk.origin.sha256), []).append(str(walk.origin.track))
    return "; ".join(f"{name}, track{'s' * (len(own) > 1)} {', '.join(own)}" for (name, _), own in tracks.items())


def manual_corrections(options: ReadOptions, *, timed: bool) -> list[str]:
    """A sentence for each choice that replaces what would have been found or assumed."""
    times, left_first = options.corrections.mid_stance_times, options.corrections.left_foot_passes_first
    listed = ", ".join(f"{time:g}" for time in times)
    sentences = {
        f"The frame rate was set to {options.fps} a second.": options.fps is not None,
        f"The footage before {options.start_s} s was left out.": options.start_s is not None,
        f"The footage from {options.end_s} s on was left out.": options.end_s is not None,
        f"Video stream {options.stream} was chosen.": options.stream is not None,
        f"The kind of masks was stated: {options.masks}.": options.masks != "auto",
        f"Track {options.track} was picked as the walker.": options.track is not None,
        f"The segmenter {options.segmenter} was chosen.": options.segmenter != "auto",
        f"{options.background} was given as the empty scene.": options.background is not None,
        f"{options.dissent} of the cameras were allowed to disagree about a voxel.": options.dissent > 0,
        f"The key frames (mid-stances) were set to {listed} {'s' if timed else '(frame numbers)'}.": bool(times),
        f"The foot that passes first was set to the {'left' if left_first else 'right'}.": left_first is not None,
    }
    return [sentence for sentence, applies in sentences.items() if applies]
