"""Trying a capture station without cameras: a rig's simulated streams, and a settings file that opens them."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
import tomli_w

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Rig
from gaitprint.core.errors import InputError, UsageError
from gaitprint.formats.cameras import read_rig
from gaitprint.formats.destinations import new_file, writing
from gaitprint.simulation import Performance, Person, perform
from gaitprint.simulation.sets import PlannedWalk, Stage
from gaitprint.simulation.streaming import StreamedRig

_RATES = (5, 60)
# A zone frames this much of a walker's trunk, this far along the route from either end.
_TRUNK_M = np.array(list(product((-0.2, 0.2), (-0.2, 0.2), (0.8, 1.4))))
_ZONE_INSET_S = 0.15


class Rehearsal:
    """Simulated cameras that `rehearse` is streaming, through which you can send people.

    The people are those that `simulate` makes, and they take the route that the rig sees best.

    Attributes
    ----------
    streams : object
        The streams. Their clock reads ``streams.now_s``, and the scene is empty from ``streams.empty_from_s``.
    """

    def __init__(self, streams: StreamedRig, stage: Stage) -> None:
        self.streams, self._stage, self._takes = streams, stage, Counter[int]()

    def send(self, person: int) -> tuple[Performance, float]:
        """Queue a new walk by one person.

        Parameters
        ----------
        person : int
            Their number, from 1.

        Returns
        -------
        performance : Performance
            The walk, with the truth about it.
        start_s : float
            When it starts, in seconds on the streams' clock.

        Raises
        ------
        UsageError
            If `person` is under 1.
        """
        if person < 1:
            raise UsageError("people are numbered from 1")
        performance = PlannedWalk(Person.numbered(person), self._takes[person], "gallery", "straight", 1).performed(
            self._stage
        )
        self._takes[person] += 1
        return performance, self.streams.send(performance)


@contextmanager
def rehearse(
    rig: str | os.PathLike[str], settings: str | os.PathLike[str], *, fps: float = 25.0, overwrite: bool = False
) -> Iterator[Rehearsal]:
    """Stream simulated cameras during a ``with`` block, to try a `Station` without real ones.

    The streams stay on this machine.

    Parameters
    ----------
    rig : path
        The camera file to simulate.
    settings : path
        The station's settings file to write. It names the streams, and has an entry and an exit zone.
    fps : float, default 25.0
        Frames a second, from 5 to 60.
    overwrite : bool, default False
        Replace `settings` if it exists.

    Yields
    ------
    Rehearsal
        It sends people through the scene.

    Raises
    ------
    InputError
        If the rig can't be read or sees too little floor, or `settings` exists.
    UsageError
        If `fps` is out of range.
    """
    if not _RATES[0] <= fps <= _RATES[1]:
        raise UsageError(f"the frame rate must be from {_RATES[0]} to {_RATES[1]}, not {fps}")
    cameras, path = read_rig(rig), new_file(settings, overwrite=overwrite)
    stage = Stage.around(cameras)
    walk = perform(1, route=stage.route)
    floor_m = walk.floor_m([_ZONE_INSET_S, walk.duration_s / 2, walk.duration_s - _ZONE_INSET_S])
    zones = {"entry": _zone(cameras, floor_m[0], floor_m[1], rig), "exit": _zone(cameras, floor_m[2], floor_m[1], rig)}
    with StreamedRig(cameras, fps=fps) as streams:
        tables = {
            "recordings": "recordings",
            "rig": str(Path(rig).absolute()),
            "synchronised": True,
            "cameras": {name: {"source": address} for name, address in streams.addresses.items()},
            "zones": zones,
        }
        with writing(path) as partial:
            partial.write_text(tomli_w.dumps(tables), encoding="utf-8")
        yield Rehearsal(streams, stage)


def _zone(rig: Rig, floor_m: Floats, middle_m: Floats, source: str | os.PathLike[str]) -> dict[str, object]:
    """A box round a walker's trunk at a place, in the camera that sees it furthest from the route's middle."""
    zones: dict[float, dict[str, object]] = {}
    for camera in rig:
        here, middle = (camera.project(_TRUNK_M + np.append(at_m, 0)) / camera.size for at_m in (floor_m, middle_m))
        if ((here > 0) & (here < 1)).all() and np.isfinite(middle).all():
            apart = np.abs(here.mean(axis=0) - middle.mean(axis=0))[0] / (np.ptp(here[:, 0]) + np.ptp(middle[:, 0]))
            zones[apart] = {"camera": camera.name, "box": np.round([*here.min(axis=0), *here.max(axis=0)], 3).tolist()}
    if not zones:
        raise InputError(source, "no camera sees an end of the route", "see the coverage with `calibrate check`")
    return zones[max(zones)]
