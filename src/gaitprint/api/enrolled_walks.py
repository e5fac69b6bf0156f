"""Looking at what a gallery holds of one person."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Image
from gaitprint.core.errors import UsageError
from gaitprint.core.walk import AnyWalk, HullWalk
from gaitprint.features.normalisation import normalise
from gaitprint.gallery.store import Gallery, open_gallery
from gaitprint.intake.sources import PathLike
from gaitprint.motion.views import VIEWS, views_of
from gaitprint.recognition.conditions import view_of
from gaitprint.reports.turntable import turntable_view

_FLAT_SIZE = (360, 480)
_PAPER, _INK = np.array([246, 246, 244]), np.array([52, 84, 120])


@dataclass(frozen=True)
class EnrolledWalk:
    """One enrolled recording, or part of one.

    Attributes
    ----------
    id : int
        What `move_walk`, `set_consent` and `forget` know it by. It is never used again.
    name : str
        Whose it is.
    file, sha256 : str
        The footage's name without its folders, and its hash.
    start_s, end_s : float or None
        The part that was asked for, in seconds. None is no limit.
    track : int or None
        The one pass that was asked for.
    pass_ids : list of int
        Its crossings of the view.
    frames : int
        The frames in all its passes.
    in_3d : bool
        Whether a rig carved it.
    segmenter : str
        What made its masks. It is empty if the release that enrolled it didn't record that.
    turn_deg, elevation_deg : int or None
        The view of its longest pass, in degrees. Both are 0 from the side at the walker's level, and the turn is 90
        from the front or rear. None in 3D, and where the walk doesn't show it.
    views : list of str
        The sides from which its passes show a whole stride: any of "side", "oblique", "front" and "rear".
    consent : str
        The note on the lawful basis.
    """

    id: int
    name: str
    file: str
    sha256: str
    start_s: float | None
    end_s: float | None
    track: int | None
    pass_ids: list[int]
    frames: int
    in_3d: bool
    segmenter: str
    turn_deg: int | None
    elevation_deg: int | None
    views: list[str]
    consent: str

    @property
    def view(self) -> str:
        """The view in words."""
        if self.turn_deg is None or self.elevation_deg is None:
            return "3D" if self.in_3d else "unknown"
        if len(self.views) > 1:
            return f"{', '.join(self.views)}; elevation {self.elevation_deg}°"
        return f"turn {self.turn_deg}°, elevation {self.elevation_deg}°"


def covered_views(walks: Sequence[EnrolledWalk]) -> dict[str, list[str]]:
    """The `views` that any of one person's walks have, and the `missing_views`."""
    seen = {view for walk in walks for view in walk.views}
    return {"views": [one for one in VIEWS if one in seen], "missing_views": [one for one in VIEWS if one not in seen]}


def list_walks(gallery: PathLike, name: str, *, passphrase: str | None = None) -> list[EnrolledWalk]:
    """List one person's walks.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        Who is enrolled.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    list of EnrolledWalk
        In the order of enrolment.

    Raises
    ------
    InputError
        If the gallery can't be read, or no one of that name is enrolled.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        return walks_of(store, name)


def walks_of(store: Gallery, name: str) -> list[EnrolledWalk]:
    stored_passes, walks = defaultdict(list), []
    for stored in store.passes(name):
        stored_passes[stored.recording_id].append(stored)
    for row in store.recordings(name):
        ids = [stored.id for stored in stored_passes[row["id"]]]
        passes = list(map(store.walk, ids))
        longest = max(passes, key=len)
        turn, elevation = (None if math.isnan(angle) else round(angle) for angle in view_of(longest).tolist())
        walks.append(
            EnrolledWalk(
                name=stored_passes[row["id"]][0].person,
                file=row.pop("file_name"),
                pass_ids=ids,
                frames=sum(map(len, passes)),
                in_3d=isinstance(longest, HullWalk),
                segmenter=longest.segmenter,
                turn_deg=turn,
                elevation_deg=elevation,
                views=views_of(passes),
                **row,
            )
        )
    return walks


def enrolled_walk(gallery: PathLike, pass_id: int, *, passphrase: str | None = None) -> AnyWalk:
    with open_gallery(gallery, passphrase=passphrase) as store:
        return store.walk(pass_id)


def walk_picture(walk: AnyWalk, frame: int, *, turn_deg: float = 0.0) -> Image:
    """One frame in RGB. A 3D walk is seen from `turn_deg`, anticlockwise from +x; a silhouette can't be turned."""
    if not 0 <= frame < len(walk):
        raise UsageError(f"there is no frame {frame}")
    if isinstance(walk, HullWalk):
        return turntable_view(walk, frame, math.radians(turn_deg))
    cover = np.pad(normalise(walk.silhouettes.take([frame]), size=_FLAT_SIZE)[0].clip(0, 1), [(60, 60), (45, 45)])
    return np.asarray(_PAPER + cover[..., None] * (_INK - _PAPER), np.uint8)
