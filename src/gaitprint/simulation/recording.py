"""Simulated walks as the rest of the library meets them: in memory, or as video files."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gaitprint.core.camera import Camera, Rig
from gaitprint.core.walk import Origin, Walk
from gaitprint.features.framing import in_full_view
from gaitprint.formats.video_writer import write_video
from gaitprint.simulation.cameras import side_camera
from gaitprint.simulation.masks import silhouettes
from gaitprint.simulation.performance import Performance, perform
from gaitprint.simulation.routes import Route
from gaitprint.simulation.scene import colour_frames


def filmed_walk(performance: Performance, camera: Camera, *, fps: float = 30.0) -> Walk:
    """Film a simulated walk straight into a pass, with no file and no segmenter.

    Parameters
    ----------
    performance : Performance
        The walk, from `perform`.
    camera : Camera
        The camera that films it. The pass carries it as its calibration.
    fps : float, default 30.0
        Frames a second.

    Returns
    -------
    Walk
        The frames in which the whole walker is in view, as exact masks on the performance's clock.
    """
    times = performance.frame_times(fps)
    masks = silhouettes(performance, camera, times)
    origin = Origin(performance.name, hashlib.sha256(masks.runs.tobytes()).hexdigest())
    return in_full_view(Walk(masks, times, True, camera.size, origin, camera))


def side_walk(person: int, take: int = 0, *, leftwards: bool = False, day: int = 0, fps: float = 25.0) -> Walk:
    """Simulate a pass from the side, as an uncalibrated camera would give it.

    Parameters
    ----------
    person : int
        Their number.
    take : int, default 0
        Another take is another walk of the same person.
    leftwards : bool, default False
        Whether they walk to the left.
    day : int, default 0
        Each day brings other clothes and a larger change of style.
    fps : float, default 25.0
        Frames a second.

    Returns
    -------
    Walk
        About three gait cycles of exact masks, about 105 pixels high.
    """
    performance = perform(person, take, route=Route(heading_deg=180 * leftwards), day=day)
    walk = filmed_walk(performance, side_camera(), fps=fps)
    return Walk(walk.silhouettes, walk.times, True, walk.frame_size, walk.origin)


def write_clip(
    path: Path,
    performance: Performance,
    camera: Camera,
    *,
    colour: bool = True,
    shadow: bool = False,
    fps: float = 25.0,
    times_s: ArrayLike | None = None,
) -> Path:
    """Film a simulated walk into a video file.

    Parameters
    ----------
    path : Path
        The file. Its folder is made if need be.
    performance : Performance
        The walk, from `perform`.
    camera : Camera
        The camera that films it.
    colour : bool, default True
        Write colour video. If False, write exact masks, losslessly.
    shadow : bool, default False
        Cast a shadow on the floor, in colour video.
    fps : float, default 25.0
        Frames a second.
    times_s : (N,) array_like, optional
        The moments to show, in seconds. By default the whole walk.

    Returns
    -------
    Path
        The same `path`.
    """
    times = performance.frame_times(fps) if times_s is None else np.asarray(times_s)
    path.parent.mkdir(parents=True, exist_ok=True)
    if colour:
        write_video(path, colour_frames(performance, camera, times, shadow=shadow), fps)
    else:
        masks = silhouettes(performance, camera, times)
        write_video(path, (masks.mask(index, camera.size) * 255 for index in range(len(masks))), fps, lossless=True)
    return path


def write_rig_masks(folder: Path, performance: Performance, rig: Rig, *, fps: float = 30.0) -> Path:
    """Film a simulated walk with a rig, as a mask video from each camera.

    Parameters
    ----------
    folder : Path
        Where to write them. It is made if need be.
    performance : Performance
        The walk, from `perform`.
    rig : tuple of Camera
        The cameras.
    fps : float, default 30.0
        Frames a second.

    Returns
    -------
    Path
        The same `folder`, which can be read as a walk with that rig.
    """
    for camera in rig:
        write_clip(folder / f"{camera.name}.mp4", performance, camera, colour=False, fps=fps)
    return folder
