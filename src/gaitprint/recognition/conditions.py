"""The conditions under which a pass was recorded, measured from its content."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import cv2
import numpy as np

from gaitprint.core.arrays import Array, Floats
from gaitprint.core.errors import InputError
from gaitprint.core.walk import AnyWalk, HullWalk, Walk
from gaitprint.features.framing import height_px
from gaitprint.features.normalisation import Window, centroids, resample
from gaitprint.motion.direction import walking_direction
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.motion.network import REGIONS, Prediction
from gaitprint.motion.period import frame_interval, step_period
from gaitprint.motion.side_view import side_view
from gaitprint.motion.tight_hulls import tight_walk
from gaitprint.motion.viewpoint import UNKNOWN_VIEW, viewpoint_deg
from gaitprint.motion.walking import prediction_for

_COLUMNS, ROWS, _FRAMES = 48, 64, 40
_APPEARANCE = (12, 16)
# Of the height. Shoes that are lost against the floor, or toes that point at the camera, leave less than this missing.
_LEAST_CUT_OFF = 0.05
# The network's `load` of a region, from 0 to 1.
_LEAST_LOAD = 0.5

RECORD = np.dtype(
    [
        ("track", "<i4"),
        ("frames", "<i4"),
        ("view_deg", "<f4", 2),
        ("sweep_deg", "<f4"),
        ("height_px", "<f4"),
        ("fps", "<f4"),
        ("stature_m", "<f4"),
        ("outline", "<f4"),
        ("segmenter", "S32"),
        ("legs_hidden", "?"),
        ("load", "<f2", len(REGIONS)),
        ("profile", "<f2", (2, ROWS)),
        ("appearance", "u1", (4, *_APPEARANCE[::-1])),
    ]
)
"""One pass. What it doesn't show is NaN.

`load` is that of the network's `Prediction`.
`outline` is the length of the mask's upper and lower edges, in heights, which holes and ragged borders raise.
`profile` has the body's mean width and its motion in each row, from the head down. `appearance` has small pictures,
from 0 to 255, of the mean mask and its variation, and of both with the holes filled. Whatever changes a mask shows in
them: a load, a coat, a shadow, a view, a segmenter's faults.

A pass that is matched stretch by stretch shows every turn within `sweep_deg` of that in `view_deg`.
"""

Conditions = np.recarray[Any, Any]
"""`RECORD`s, one for each of some passes."""


def measure(walk: AnyWalk) -> Conditions:
    """The one record of a pass. A 3D walk is looked at from its side."""
    record = np.zeros(1, RECORD).view(np.recarray)
    record.track, record.frames, record.view_deg = walk.origin.track, len(walk), view_of(walk)
    record.height_px = record.fps = record.stature_m = np.nan
    if isinstance(walk, HullWalk):
        with suppress(InputError):
            record.stature_m = hull_gait(walk).stature_m if walk.to_scale else np.nan
            # A fat hull would hide a rucksack.
            _add_shape(record, side_view(tight_walk(walk)))
        return record
    record.height_px, record.segmenter = height_px(walk), walk.segmenter.encode("ascii", "replace")
    if walk.timed and len(walk) > 1:
        record.fps = 1 / frame_interval(walk)
    if seen := _seen(walk):
        record.legs_hidden, record.load = seen.cut_off > _LEAST_CUT_OFF, seen.load
    _add_shape(record, walk)
    return record


def view_of(walk: AnyWalk) -> Floats:
    """The turn and the elevation in degrees; NaN for a 3D walk, and for one that shows no steps.

    The network tells the turn through any lens. It takes a view from high above for a lower one, so the elevation
    comes from the walker's travel wherever that shows it.
    """
    if not (seen := _seen(walk)):
        return UNKNOWN_VIEW
    elevation_deg = viewpoint_deg(walk)[1]
    return np.array([seen.view_deg[0], seen.view_deg[1] if np.isnan(elevation_deg) else elevation_deg])


def loaded_regions(conditions: Conditions) -> list[str]:
    """Where one person's passes usually show something carried."""
    return [region for region, load in zip(REGIONS, usual(conditions.load), strict=True) if load > _LEAST_LOAD]


def packed(conditions: Conditions) -> Array:
    return np.frombuffer(conditions.tobytes(), np.uint8)


def unpacked(records: Iterable[Array]) -> Conditions:
    return np.frombuffer(b"".join(record.tobytes() for record in records), RECORD).view(np.recarray)


def usual(values: Floats) -> Floats:
    """The median over the passes (the first axis) that show it."""
    known = values[~np.isnan(values).reshape(len(values), -1).any(axis=1)]
    return np.asarray(np.median(known, axis=0) if len(known) else values[0])


def in_words(conditions: Conditions) -> dict[str, str]:
    """For reports: the conditions of one person's passes."""
    view_deg, size_px, fps, stature_m = (usual(conditions[n]) for n in ("view_deg", "height_px", "fps", "stature_m"))
    facts = {
        "view": view_in_words(view_deg, float(usual(conditions.sweep_deg))),
        "size": "" if np.isnan(size_px) else f"{size_px:.0f} pixels high",
        "frame rate": "" if np.isnan(fps) else f"{fps:.3g} frames a second",
        "segmenter": ", ".join(sorted({name.decode() for name in conditions.segmenter if name})),
        "feet": "seem hidden" if conditions.legs_hidden.mean() > 0.5 else "in view",
        "load": f"at the {', '.join(loaded)}" if (loaded := loaded_regions(conditions)) else "none seen",
    }
    stature = {} if np.isnan(stature_m) else {"stature": f"{stature_m:.2f} m"}
    return {name: text or "not known" for name, text in facts.items()} | stature


def view_in_words(view_deg: Floats, sweep_deg: float = 0) -> str:
    if np.isnan(view_deg).any():
        return ""
    if sweep_deg:
        least, most, above = 5 * np.round(np.append(view_deg[0] + [-sweep_deg, sweep_deg], view_deg[1]) / 5)
        return f"turning between about {least:.0f} and {most:.0f} degrees from the side, and {above:.0f} from above"
    return "about {:.0f} degrees from the side and {:.0f} from above".format(*5 * np.round(view_deg / 5))


def _seen(walk: AnyWalk) -> Prediction | None:
    with suppress(InputError):
        if isinstance(walk, Walk) and step_period(walk):
            return prediction_for(walk)
    return None


def _add_shape(record: Conditions, walk: Walk) -> None:
    pictures = _pictures(walk)
    filled = np.minimum(np.maximum.accumulate(pictures, 2), np.maximum.accumulate(pictures[..., ::-1], 2)[..., ::-1])
    means = [pictures.mean(axis=0).clip(0, 1), filled.mean(axis=0).clip(0, 1)]
    layers = [layer for mean in means for layer in (mean, np.sqrt(mean * (1 - mean)))]
    record.appearance = np.rint([255 * cv2.resize(one, _APPEARANCE, interpolation=cv2.INTER_AREA) for one in layers])
    record.outline = np.abs(np.diff(pictures, axis=1)).sum() / len(pictures) / ROWS
    record.profile = pictures.sum(axis=2).mean(axis=0), pictures.std(axis=0).sum(axis=1)


def _pictures(walk: Walk) -> Floats:
    """(frames, ROWS, columns): of one height, facing right, and centred on the upper body."""
    masks = walk.silhouettes.take(np.unique(np.linspace(0, len(walk) - 1, _FRAMES).round().astype(int)))
    _, top, _, bottom = masks.boxes.T.astype(float)
    height, centre, upright = bottom - top, centroids(masks)[:, 0], np.zeros_like(top)
    upper = resample(masks, Window(centre, top, height, height / 2, upright), (ROWS, 1))[:, 0]
    centre += height * (upper @ (np.arange(ROWS) + 0.5 - ROWS / 2) / ROWS) / (upper.sum(axis=1) + 1e-6)
    width = walking_direction(walk) * height * _COLUMNS / ROWS
    return resample(masks, Window(centre, top, width, height, upright), (_COLUMNS, ROWS))
