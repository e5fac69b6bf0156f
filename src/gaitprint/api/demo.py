"""The whole job on simulated people, through the same files and functions as a user's."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from gaitprint.api.enroll import enroll
from gaitprint.api.identify import Identifier
from gaitprint.core.parallel import parallel_map
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Walk
from gaitprint.formats.cameras import read_camera, read_rig, write_rig
from gaitprint.formats.destinations import new_folder
from gaitprint.intake.sources import PathLike
from gaitprint.recognition.results import Identification
from gaitprint.reports.demo import DemoRow, write_demo_picture
from gaitprint.reports.overlays import overlay_picture
from gaitprint.simulation import (
    TUNNEL_HEADING_DEG,
    Route,
    perform,
    probe_cameras,
    side_camera,
    tunnel_rig,
    write_clip,
    write_rig_masks,
)

_PEOPLE = range(4)
_RIG_SIZE = (320, 240)


@dataclass(frozen=True)
class DemoCase:
    """One clip that `demo` identified.

    Attributes
    ----------
    scene : str
        What the clip shows, in words.
    walker : str
        Who really walks in it.
    result : Identification
        What was made of it.
    """

    scene: str
    walker: str
    result: Identification


@dataclass(frozen=True)
class Demo:
    """What `demo` made.

    Attributes
    ----------
    folder : Path
        It holds the clips, the galleries and the picture.
    picture : Path
        A PNG picture of the results.
    cases : list of DemoCase
        The clips that were identified.
    """

    folder: Path
    picture: Path
    cases: list[DemoCase]


def demo(out: PathLike | None = None) -> Demo:
    """Film four simulated walkers, enrol them from the side and in 3D, and identify new clips of them.

    It needs no footage and no connection.

    Parameters
    ----------
    out : path, optional
        A new or empty folder. By default ``gaitprint-demo``, with a number after it if that exists.

    Returns
    -------
    Demo
        The results, and where the files are.

    Raises
    ------
    InputError
        If `out` is not empty.
    """
    names = (Path(f"gaitprint-demo-{number}" if number > 1 else "gaitprint-demo") for number in count(1))
    folder = new_folder(next(name for name in names if not name.exists()) if out is None else out)
    # The two halves compile different kernels, so one can film or decode while the other compiles.
    side, tunnel = parallel_map(lambda half: half(folder), [_side_view, _tunnel], "Filming, enrolling and identifying")
    cases, picture = [*side[0], *tunnel[0]], folder / "demo.png"
    rows = [
        DemoRow(case.result.walk, case.walker, walk, {one.name: one.score for one in case.result.candidates})
        for case in cases
        if isinstance(walk := case.result.passes[0], Walk)
    ]
    turn, candidates = tunnel[1].renderings(cases[-1].result)
    write_demo_picture(picture, rows[:-1], rows[-1], overlay_picture(turn, dict(list(candidates.items())[:2])))
    return Demo(folder, picture, cases)


def _side_view(folder: Path) -> tuple[list[DemoCase], Identifier]:
    gallery, clips = folder / "side-view.gallery", {}
    for person in _PEOPLE:
        first, again = perform(person), perform(person, 1, route=Route(heading_deg=180))
        name = first.person.name
        enroll(gallery, name, write_clip(folder / f"{name}-enrol.mp4", first, side_camera(), shadow=True))
        clips[name] = write_clip(folder / f"{name}-new.mp4", again, side_camera(), shadow=True)
    identifier = Identifier(gallery)
    results = {name: identifier.identify(clip, one_person=True)[0] for name, clip in clips.items()}
    return [DemoCase("side view, walking back", name, result) for name, result in results.items()], identifier


def _tunnel(folder: Path) -> tuple[list[DemoCase], Identifier]:
    gallery, rig_file, camera_file = folder / "3d.gallery", folder / "rig.toml", folder / "camera.toml"
    write_rig(rig_file, tunnel_rig(_RIG_SIZE))
    write_rig(camera_file, probe_cameras()[-1:])
    rig, camera = read_rig(rig_file), read_camera(str(camera_file))
    for person in _PEOPLE:
        straight = perform(person, route=Route(heading_deg=TUNNEL_HEADING_DEG, length_m=3))
        masks = write_rig_masks(folder / f"{straight.person.name}-rig", straight, rig, fps=20)
        enroll(gallery, straight.person.name, masks, options=ReadOptions(rig=rig))
    turning = perform(_PEOPLE[1], 1, route=replace(Route.of_kind("turn", heading_deg=TUNNEL_HEADING_DEG), length_m=4))
    clip = write_clip(folder / f"{turning.person.name}-turn.mp4", turning, camera)
    identifier = Identifier(gallery, options=ReadOptions(camera=camera))
    (result,) = identifier.identify(clip, one_person=True)
    return [DemoCase("3D gallery, a turn seen by CCTV", turning.person.name, result)], identifier
