"""Giving a person all that a gallery holds on them."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.keypoints import NAMES
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.formats.destinations import new_folder, writing
from gaitprint.formats.packing import walk_facts
from gaitprint.formats.pictures import write_picture
from gaitprint.gallery.signatures import cached_signatures
from gaitprint.gallery.store import Gallery, Person, StoredPass, open_gallery
from gaitprint.intake.sources import PathLike


def export(gallery: PathLike, name: str, out: PathLike, *, passphrase: str | None = None) -> Person:
    """Write out all that a gallery holds on one person, in open formats.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        Who is enrolled.
    out : path
        A new or empty folder, which only its owner can read. It gets ``person.json`` and a folder for each pass; see
        :doc:`/docs/formats`.
    passphrase : str, optional
        That of an encrypted gallery. The export itself is not encrypted.

    Returns
    -------
    Person
        How much was written.

    Raises
    ------
    InputError
        If no one of that name is enrolled, or `out` is not empty or can't be written. No half export is left.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        (person,), folder = store.people(name), new_folder(out)
        folder.chmod(0o700)
        try:
            passes = [_write_pass(store, one, folder / f"pass-{n}") for n, one in enumerate(store.passes(name), 1)]
            held = asdict(person) | {"recordings": store.recordings(name), "passes": passes}
            with writing(folder / "person.json") as partial:
                partial.write_text(json.dumps(held, indent=1, ensure_ascii=False), encoding="utf-8")
        except BaseException:
            # Half an export must not pass for a whole one.
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return person


def _write_pass(store: Gallery, stored: StoredPass, folder: Path) -> dict[str, Any]:
    walk, derived = store.walk(stored.id), {}
    folder.mkdir()
    _write_shapes(walk, folder)
    for number, (key, arrays) in enumerate(cached_signatures(store, stored.id).items(), 1):
        derived[key] = f"{folder.name}-signature-{number}.npz"
        with writing(folder.parent / derived[key]) as partial:
            np.savez_compressed(partial, allow_pickle=False, **arrays)
    facts = {"folder": folder.name, "recording": stored.recording_id, "signatures": derived}
    return facts | walk_facts(walk) | {"times": walk.times.tolist()}


def _write_shapes(walk: AnyWalk, folder: Path) -> None:
    if isinstance(walk, Walk):
        size = np.maximum(walk.frame_size, walk.silhouettes.boxes[:, 2:].max(axis=0)).tolist()
        for index in range(len(walk)):
            write_picture(folder / f"{index:05}.png", walk.silhouettes.mask(index, size) * np.uint8(255))
        if walk.keypoints is not None:
            with writing(folder / "keypoints.csv") as partial:
                _write_keypoints(walk.keypoints, partial)
    else:
        frames = np.repeat(np.arange(len(walk)), np.diff(walk.hulls.starts))
        rows = np.column_stack([frames, walk.hulls.runs])
        with writing(folder / "hulls.csv") as partial:
            np.savetxt(partial, rows, "%d", ",", header="frame,x,y,z_first,z_past_last", comments="")


def _write_keypoints(keypoints: Floats, path: Path) -> None:
    columns = [f"{name}_{value}" for name in NAMES for value in ("x", "y", "depth", "visibility")]
    rows = np.column_stack([np.arange(len(keypoints)), keypoints.reshape(len(keypoints), -1)])
    np.savetxt(path, rows, "%.9g", ",", header=",".join(["frame", *columns]), comments="")
