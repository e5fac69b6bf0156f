"""A rig's footage as meshes and a turntable video."""

import os
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.parallel import parallel_map
from gaitprint.core.reading import ReadOptions
from gaitprint.core.runs import Hulls
from gaitprint.core.walk import HullWalk
from gaitprint.formats.destinations import new_folder, writing
from gaitprint.formats.video_writer import write_video
from gaitprint.geometry.meshes import hull_mesh
from gaitprint.intake.hull_walks import read_hulls
from gaitprint.motion.tight_hulls import tight_walk
from gaitprint.reports.turntable import FPS, turntable

MeshFormat = Literal["glb", "ply"]


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """What `reconstruct` made.

    Attributes
    ----------
    walk : HullWalk
        The hulls, with their times and the cameras that carved them.
    meshes : list of Path
        A file for each of its frames.
    video : Path
        A video that turns round the hulls.
    """

    walk: HullWalk
    meshes: list[Path]
    video: Path


def reconstruct(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    options: ReadOptions,
    *,
    mesh_format: MeshFormat = "glb",
    person: bool = True,
) -> Reconstruction:
    """Carve what a rig filmed into a mesh for each frame, and a turntable video.

    The subject needn't walk, and one still from each camera is enough. It needs the ``mesh`` extra.

    Parameters
    ----------
    source : path
        A folder or archive with footage from each camera, named after it.
    out : path
        A new or empty folder. It gets ``hull-0001.glb`` and so on, and ``turntable.mp4``.
    options : ReadOptions
        Its ``rig`` has the cameras, and its ``voxel_m`` sets the detail.
    mesh_format : {"glb", "ply"}, default "glb"
        Both are in metres, in the rig's world. A PLY has z up, and a GLB is turned to that format's y up.
    person : bool, default True
        Require an upright person on the floor, which catches most wrong calibrations. If False it may be any object,
        anywhere.

    Returns
    -------
    Reconstruction
        The hulls and the files.

    Raises
    ------
    InputError
        If the footage can't be read, the calibration doesn't fit it, or `out` is not empty.
    UsageError
        If `options` has no rig, or the extra is not installed.

    Notes
    -----
    The shape is a visual hull [1]_ [2]_: all that lies inside every camera's silhouette. It has no hollows, and few
    cameras make it fatter than the subject. A walker's hulls are then tightened with their other steps, as they are for
    matching.

    References
    ----------
    .. [1] A. Laurentini, "The visual hull concept for silhouette-based image understanding", IEEE Transactions on
       Pattern Analysis and Machine Intelligence 16(2), 150-162, 1994.
    .. [2] Fatimah Abdulsattar, *Identification by a Hybrid 3D/2D Gait Recognition Algorithm*, PhD thesis, University of
       Southampton, 2016, section 3.2.1.3 and appendix A.
    """
    if not find_spec("trimesh"):
        raise UsageError("writing meshes needs trimesh: install gaitprint[mesh]")
    folder = new_folder(out)
    walk = read_hulls(source, options, person=person)
    if person:
        # A subject who doesn't walk has no other steps to be tightened with.
        with suppress(InputError):
            walk = tight_walk(walk)
    digits = max(4, len(str(len(walk))))
    meshes = [folder / f"hull-{index + 1:0{digits}}.{mesh_format}" for index in range(len(walk))]
    jobs = [(walk.hulls.take([index]), path) for index, path in enumerate(meshes)]
    list(parallel_map(_write_mesh, jobs, "Writing meshes"))
    video = folder / "turntable.mp4"
    write_video(video, turntable(walk), FPS)
    return Reconstruction(walk, meshes, video)


def _write_mesh(job: tuple[Hulls, Path]) -> None:
    import trimesh

    hulls, path = job
    mesh = hull_mesh(hulls, 0)
    vertices_m = mesh.vertices_m[:, [0, 2, 1]] * (1, 1, -1) if path.suffix == ".glb" else mesh.vertices_m
    with writing(path) as partial, partial.open("wb") as file:
        trimesh.Trimesh(vertices_m, mesh.triangles, process=False).export(file, path.suffix[1:])
