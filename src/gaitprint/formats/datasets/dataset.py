"""Opening a data set: a walks.csv, or a folder or archive in a known layout."""

import json
import logging
import os
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from gaitprint.core.errors import InputError
from gaitprint.formats.archives import is_archive
from gaitprint.formats.datasets.layouts import label_walks
from gaitprint.formats.datasets.splits import walks_to_test
from gaitprint.formats.datasets.tree import DEEPEST_NESTING, Memory, Tree
from gaitprint.formats.manifest import ManifestRow, read_manifest
from gaitprint.formats.pictures import visible_entries

log = logging.getLogger(__name__)

_MANIFEST = "walks.csv"
_PATHS = ("path", "background")
_GAIT3D_SPLIT = "Gait3D.json"

# The layout, its frame rate, the rows, and notes on what was left out.
_Listing = tuple[str, float | None, list[ManifestRow], list[str]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A list of walks. Their paths may lead through archives, so reach them through `tree`.

    Attributes
    ----------
    name : str
        The path as the user gave it.
    layout : str
        `walks.csv`, `tree`, `opengait`, or the name of a published set.
    fps : float or None
        The rate at which a published set was filmed.
    """

    name: str
    layout: str
    rows: tuple[ManifestRow, ...]
    fps: float | None
    tree: Tree


@contextmanager
def open_dataset(
    source: str | os.PathLike[str], *, rig_cameras: Collection[str] = (), memory: Memory | None = None
) -> Iterator[Dataset]:
    """List the walks of a data set, for a ``with`` block.

    Parameters
    ----------
    source : path
        A walks.csv, or a folder or archive in a known layout.
    rig_cameras : collection of str, optional
        In a tree, a folder of footage that is named after these cameras is one walk.
    memory : Memory, optional
        With it, an archive that was listed before is not unpacked to list it again.

    Yields
    ------
    Dataset
        A row for each walk.

    Raises
    ------
    InputError
        If it doesn't exist, or can't be listed.
    """
    root, name = Path(source), os.fspath(source)
    if not name or not root.exists():
        raise InputError(name, "there is no such file or folder", "check the path")
    with closing(Tree(memory or (lambda _, compute: compute()))) as tree:
        if is_archive(root):
            found = tree.remembered(ascii(sorted(rig_cameras)), root, lambda: _archived(root, tree, rig_cameras))
            rows = [
                ManifestRow.model_validate(row | {key: root / row[key] for key in _PATHS if row[key]})
                for row in found["rows"]
            ]
            layout, fps, notes = found["layout"], found["fps"], found["notes"]
        else:
            layout, fps, rows, notes = _listed(root, tree, rig_cameras) if root.is_dir() else _manifest(root)
        for note in notes:
            log.warning("%s: %s", name, note)
        if layout == "gait3d" and not any(row.role for row in rows):
            rows = _with_gait3d_roles(rows, [root.absolute().parent])
        yield Dataset(name, layout, tuple(rows), fps, tree)


def _archived(archive: Path, tree: Tree, rig_cameras: Collection[str]) -> dict[str, Any]:
    folder = tree.real(archive)
    try:
        layout, fps, rows, notes = _listed(folder, tree, rig_cameras)
    except InputError as error:
        raise InputError(error.source.replace(str(folder), str(archive)), error.cause, error.remedy) from None
    dumped = [row.model_dump(mode="json") for row in rows]
    for row, key in product(dumped, _PATHS):
        if row[key] and Path(row[key]).is_relative_to(folder):
            row[key] = Path(row[key]).relative_to(folder).as_posix()
    return {"layout": layout, "fps": fps, "rows": dumped, "notes": notes}


def _manifest(path: Path) -> _Listing:
    return _MANIFEST, None, read_manifest(path), []


def _listed(root: Path, tree: Tree, rig_cameras: Collection[str]) -> _Listing:
    if manifest := _find_manifest(root):
        return _manifest(manifest)
    walks, notes = walks_to_test(root, tree.walks(root))
    try:
        layout, rows = label_walks(root, walks, rig_cameras)
    except InputError:
        _require_intact(walks, tree)
        raise
    used = {row.path for row in rows}
    strays = [walk for walk in walks if walk not in used and walk.parent not in used]
    _require_intact(strays, tree)
    if strays:
        notes.append(
            f"left out {len(strays)} folder(s) or clip(s) outside the layout, such as {strays[0].relative_to(root)}"
        )
    if layout.name == "gait3d":
        rows = _with_gait3d_roles(rows, [folder for folder in rows[0].path.parents if folder.is_relative_to(root)])
    return layout.name, layout.fps, rows, notes


def _require_intact(unplaced: list[Path], tree: Tree) -> None:
    """A damaged archive may hide any number of walks, so its error ends the run."""
    for archive in filter(is_archive, unplaced):
        tree.real(archive)


def _find_manifest(root: Path) -> Path | None:
    """In `root`, or in the one folder that it wraps."""
    for _ in range(DEEPEST_NESTING):
        entries = visible_entries(root)
        if manifests := [entry for entry in entries if entry.name.lower() == _MANIFEST]:
            return manifests[0]
        folders = [entry for entry in entries if entry.is_dir()]
        if len(folders) != 1:
            if sets := [folder.name for folder in folders if (folder / _MANIFEST).is_file()]:
                raise InputError(root, f"this has no walks.csv, but there is one in {', '.join(sets)}", "give that")
            break
        root = folders[0]
    return None


def _with_gait3d_roles(rows: list[ManifestRow], folders: list[Path]) -> list[ManifestRow]:
    """The test people, with their roles, if the set's own split lies in one of the folders."""
    path = next(filter(Path.is_file, (folder / _GAIT3D_SPLIT for folder in folders)), None)
    if path is None:
        return rows
    try:
        split = json.loads(path.read_bytes())
        people, probes = set(split["TEST_SET"]), set(split["PROBE_SET"])
    except (ValueError, KeyError, RecursionError, TypeError):
        raise InputError(path, "this has no lists TEST_SET and PROBE_SET", "download it again") from None
    tested = [(row, f"{row.subject}/{row.label('walk')}".replace("/", "-")) for row in rows if row.subject in people]
    if not tested:
        raise InputError(path, "none of its TEST_SET is in the data set", "add them, or move this file away")
    return [row.model_copy(update={"role": "probe" if key in probes else "gallery"}) for row, key in tested]
