"""Galleries of simulated people, as each format was released. They are never rewritten, and must always open."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gaitprint
from gaitprint.gallery.database import Database
from gaitprint.gallery.store import open_gallery
from gaitprint.simulation import side_walk
from tests.matching.simulated import camera_walk


def test_format_1_opens_whole_and_still_ranks(tmp_path):
    path = released(tmp_path, 1)
    with open_gallery(path) as gallery:
        stored = gallery.passes()
        walks = [gallery.walk(one.id) for one in stored]
    shapes = [walk.hulls if one.in_3d else walk.silhouettes for one, walk in zip(stored, walks, strict=True)]
    assert [(one.person, one.consent) for one in stored[::2]] == [("p01", "simulated"), ("p02", "simulated")]
    assert [(len(one), one.cell_counts.sum()) for one in shapes] == [
        (35, 46822),
        (41, 257321),
        (35, 50426),
        (47, 414079),
    ]
    assert [walk.times[-1] for walk in walks] == [3.84, 2.15, 3.76, 2.45]
    assert len(walks[1].rig) == 12
    probe = camera_walk(2)
    for walk, options in (side_walk(2, 1), None), (probe, gaitprint.ReadOptions(camera=probe.camera)):
        assert gaitprint.identify(path, walk, options=options)[0].candidates[0].name == "p02"


def released(tmp_path, number):
    return Path(shutil.copy(Path(__file__).parent / f"released/format-{number}.sqlite", tmp_path))


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        tables = {
            name: database.execute(f"SELECT * FROM {name}").fetchall() for name in ("people", "recordings", "passes")
        }
        schema = sorted(database.execute("SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL"))
        return database.execute("PRAGMA user_version").fetchone()[0], schema, tables


@pytest.mark.parametrize(("number", "segmenter"), [(1, "background"), (2, "person")])
def test_an_earlier_format_becomes_a_new_gallery_with_the_same_rows(tmp_path, number, segmenter):
    path = released(tmp_path, number)
    *_, rows = contents(path)
    with open_gallery(path) as gallery, open_gallery(tmp_path / "new.gallery", create=True):
        assert gallery.segmenter() == segmenter
    assert contents(path) == (3, contents(tmp_path / "new.gallery")[1], rows)


def test_a_migration_that_fails_midway_leaves_format_1_whole(tmp_path, monkeypatch):
    path = released(tmp_path, 1)
    before, rows = path.read_bytes(), Database.rows

    def failing(database, statement, values=()):
        if statement.startswith("PRAGMA user_version ="):
            raise KeyboardInterrupt
        return rows(database, statement, values)

    monkeypatch.setattr(Database, "rows", failing)
    with pytest.raises(KeyboardInterrupt):
        gaitprint.list_people(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("number", [1, 2])
def test_an_earlier_format_is_read_where_it_cannot_be_written(tmp_path, monkeypatch, number):
    # Permissions don't bind root, so SQLite is made to open the file as it opens a protected one.
    path, connect = released(tmp_path, number), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda address, **more: connect(address.replace("=rw", "=ro"), **more))
    before = path.read_bytes()
    assert gaitprint.identify(path, side_walk(2, 1))[0].candidates[0].name == "p02"
    with pytest.raises(gaitprint.InputError, match="can't be written"):
        gaitprint.forget(path, "p01")
    assert path.read_bytes() == before


def test_erasure_reaches_the_cases_that_name_the_person(tmp_path):
    path = released(tmp_path, 1)
    with open_gallery(path) as gallery:
        rows = gallery.database.rows
        for case, named in (1, 1), (2, None):
            rows("INSERT INTO cases VALUES (?, ?, '', '{}')", [case, f"title of case {case}"])
            rows("INSERT INTO case_clips VALUES (?, ?, '', '', '{}')", [case, case])
            rows("INSERT INTO case_passes VALUES (?, ?, ?)", [case, case, f"walk of case {case}".encode()])
            rows("INSERT INTO case_events VALUES (?, ?, ?, '', '', '{}')", [case, case, named])
            rows("INSERT INTO case_candidates SELECT ?, id, 1, 2.5 FROM people", [case])
        gallery.forget("p01")
        assert rows("SELECT event_id, name FROM case_candidates LEFT JOIN people ON id = person_id") == [(2, "p02")]
    assert (b"of case 1" in path.read_bytes(), b"walk of case 2" in path.read_bytes()) == (False, True)


def test_format_2_opens_whole_with_its_keypoints_and_its_case(tmp_path):
    path = released(tmp_path, 2)
    with open_gallery(path) as gallery:
        walks = [gallery.walk(one.id) for one in gallery.passes()]
        assert gallery.segmenter() == "person"
    assert [(one.silhouettes.cell_counts.sum(), one.keypoints.shape) for one in walks] == [
        (41055, (29, 33, 4)),
        (49081, (33, 33, 4)),
    ]
    assert walks[0].keypoints[0, 0].tolist() == pytest.approx([92.328, 99.788, -21.994, 0.999], abs=1e-3)
    assert [case.title for case in gaitprint.list_cases(path)] == ["Simulated case"]
    assert [event.action for event in gaitprint.case_history(path, 1)][:2] == ["open", "search"]
    assert gaitprint.identify(path, side_walk(2, 1))[0].candidates[0].name == "p02"


def test_format_3_opens_whole_and_its_kept_fit_can_be_erased(tmp_path):
    path, count = released(tmp_path, 3), "SELECT count(*) FROM fitted_blocks"
    with open_gallery(path) as gallery:
        assert [len(gallery.walk(one.id)) for one in gallery.passes()] == [40, 40]
        assert gallery.database.value(count) == 2
    assert gaitprint.identify(shutil.copy(path, tmp_path / "copy"), side_walk(2, 1))[0].candidates[0].name == "p02"
    with open_gallery(path) as gallery:
        gallery.forget("p01")
        assert gallery.database.value(count) == 0
