"""An enrolled walk laid over a probe where no camera is known: by pose and height alone."""

from dataclasses import replace

import cv2
import numpy as np

from gaitprint.core.runs import Runs, Silhouettes, mask_runs
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.features.normalisation import centroids, normalise
from gaitprint.motion.direction import walking_direction
from gaitprint.motion.side_view import side_view

_POSE_SIZE = (32, 48)


def posed_like(probe: Walk, enrolled: AnyWalk) -> Walk:
    """In each of the probe's frames, the most alike enrolled silhouette, at the walker's place and height.

    This flatters every candidate alike, as it hides differences of size and of timing. It is for the eye: no method
    scores it.
    """
    known = side_view(enrolled)
    mirror = walking_direction(known) != walking_direction(probe)
    seen = normalise(probe.silhouettes, size=_POSE_SIZE).reshape(len(probe), -1)
    poses = normalise(known.silhouettes, size=_POSE_SIZE, mirror=mirror).reshape(len(known), -1)
    nearest = ((poses**2).sum(axis=1) - 2 * seen @ poses.T).argmin(axis=1)
    places = zip(nearest, probe.silhouettes.boxes, centroids(probe.silhouettes)[:, 0], strict=True)
    frames = [_placed(known.silhouettes, pose, box[1], box[3], column, mirror) for pose, box, column in places]
    return replace(probe, silhouettes=Silhouettes.from_runs(frames), origin=known.origin)


def _placed(silhouettes: Silhouettes, frame: int, top: int, bottom: int, column: float, mirror: bool) -> Runs:
    crop = silhouettes.crop(frame)[:, :: -1 if mirror else 1].astype(np.float32)
    height = int(bottom - top)
    cover = cv2.resize(crop, (max(round(crop.shape[1] * height / len(crop)), 1), height), interpolation=cv2.INTER_AREA)
    middle = np.average(np.arange(cover.shape[1]) + 0.5, weights=cover.sum(axis=0))
    return mask_runs(cover >= 0.5, round(column - middle), int(top))
