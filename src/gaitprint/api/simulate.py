"""Writing a simulated data set."""

import csv
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gaitprint.core.errors import UsageError
from gaitprint.core.footage import check_frame_size
from gaitprint.core.parallel import parallel_map
from gaitprint.formats.cameras import write_rig
from gaitprint.formats.destinations import file_name, new_folder, writing
from gaitprint.simulation.recording import write_clip
from gaitprint.simulation.sets import PlannedWalk, SetPlan, Stage, planned_walks

_EMPTY_START_S = 0.5
_RATES = (1, 240)


@dataclass(frozen=True)
class SimulatedSet:
    """What `simulate` wrote.

    Attributes
    ----------
    manifest : Path
        The walks.csv.
    rig : Path or None
        The camera file of the rig, if the stage has one.
    cameras : Path or None
        That of the cameras which film alone, if it has any.
    gallery_walks, probes : int
        How many rows of each role the walks.csv has.
    """

    manifest: Path
    rig: Path | None
    cameras: Path | None
    gallery_walks: int
    probes: int


def simulate(
    out: str | os.PathLike[str],
    plan: SetPlan | None = None,
    stage: Stage | None = None,
    *,
    masks: bool = False,
    shadow: bool = False,
    fps: float = 25.0,
) -> SimulatedSet:
    """Write a data set of made-up walkers, with a walks.csv and the cameras' files.

    Beside the usual columns, the walks.csv has each walk's true cadence, stride and stature.

    Parameters
    ----------
    out : path
        A new or empty folder.
    plan : SetPlan, optional
        Who walks and how often. By default ten people, with two gallery walks and one probe each.
    stage : Stage, optional
        The cameras and the route. By default one side view.
    masks : bool, default False
        Write exact masks in place of colour video. Colour clips start with half a second of the empty scene.
    shadow : bool, default False
        Cast a shadow on the floor, in colour video.
    fps : float, default 25.0
        Frames a second, from 1 to 240.

    Returns
    -------
    SimulatedSet
        The files that describe the set.

    Raises
    ------
    InputError
        If `out` is not empty, or a camera's pictures are too large.
    UsageError
        If `fps` is out of range, masks are to have a shadow, or a camera's name can't name a file.

    Notes
    -----
    Simulated footage flatters every method. Use it to try things out, and not to claim an accuracy.
    """
    plan, stage = plan or SetPlan(), stage or Stage.side()
    if not _RATES[0] <= fps <= _RATES[1]:
        raise UsageError(f"the frame rate must be from {_RATES[0]} to {_RATES[1]}, not {fps}")
    if masks and shadow:
        raise UsageError("masks have no shadow")
    for camera in stage.rig + stage.cameras:
        check_frame_size(camera.size, camera.name)
        if file_name(camera.name) != camera.name or camera.name.startswith(tuple("=+-@")):
            raise UsageError(f"camera {camera.name} can't name a file or a cell; rename it")
    folder = new_folder(out)
    film = partial(_film, folder=folder, stage=stage, masks=masks, shadow=shadow, fps=fps)
    rows = [row for rows in parallel_map(film, list(planned_walks(plan)), "Simulating") for row in rows]
    rig, cameras = folder / "rig.toml" if stage.rig else None, folder / "cameras.toml" if stage.cameras else None
    for path, group in ((rig, stage.rig), (cameras, stage.cameras)):
        if path:
            write_rig(path, group)
    with writing(folder / "walks.csv") as listing, listing.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    probes = sum(row["role"] == "probe" for row in rows)
    return SimulatedSet(folder / "walks.csv", rig, cameras, len(rows) - probes, probes)


def _film(
    planned: PlannedWalk, *, folder: Path, stage: Stage, masks: bool, shadow: bool, fps: float
) -> list[dict[str, object]]:
    performance, place = planned.performed(stage), "gallery" if planned.role == "gallery" else "probes"
    times_s = np.arange(0 if masks else -round(_EMPTY_START_S * fps), performance.duration_s * fps) / fps
    write = partial(write_clip, performance=performance, colour=not masks, shadow=shadow, fps=fps, times_s=times_s)
    paths = {}
    if stage.rig and (planned.role == "gallery" or not stage.cameras):
        paths[""] = f"{place}/{planned.name}"
        for camera in stage.rig:
            write(folder / paths[""] / f"{camera.name}.mp4", camera=camera)
    else:
        for camera in stage.cameras:
            # A lone camera stands for ordinary footage, which needs no calibration.
            name = camera.name if stage.rig or len(stage.cameras) > 1 else ""
            paths[name] = f"{place}/{planned.name}{'-' if name else ''}{name}.mp4"
            write(folder / paths[name], camera=camera)
    facts = {
        "day": planned.day,
        "sex": planned.person.sex,
        "recording": planned.name,
        "true_cadence_steps_per_min": round(performance.cadence_steps_per_min, 2),
        "true_stride_m": round(performance.stride_m, 3),
        "true_stature_m": round(performance.stature_m, 3),
    }
    labels = {"subject": planned.person.name, "role": planned.role, "condition": planned.condition}
    return [{"path": path, **labels, "camera": camera_name, **facts} for camera_name, path in paths.items()]
