"""Mending and erasure through the command, with a station's folder and cases beside the walks."""

import json
import shutil
import sqlite3
from contextlib import closing
from unittest.mock import ANY

import pytest
from typer.testing import CliRunner

import gaitprint
from gaitprint.capture.folder import CaptureFolder
from gaitprint.cli.app import app
from gaitprint.core.names import name_order
from gaitprint.formats.manifest import read_manifest
from gaitprint.gallery.store import open_gallery
from gaitprint.simulation import Route, perform, side_camera, write_clip

SUBJECTS = ["Alcie", "Alcie", "Bob"]


def run(*arguments, status=0):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else [json.loads(line) for line in result.stdout.splitlines()]


def record(captures, subject, role="gallery"):
    folder = captures.new_walk(subject)
    (folder / "a.mkv").touch()
    started = f"2026-01-01T10:00:{len(captures.rows()):02}+00:00"
    captures.put({"path": f"walks/{folder.name}/a.mkv", "subject": subject, "role": role, "started": started})
    return folder / "a.mkv"


def sql(gallery, statement, *values):
    with closing(sqlite3.connect(gallery)) as database, database:
        return database.execute(statement, values).fetchall()


def listed(lab):
    rows = read_manifest(lab / "recordings/walks.csv")
    assert {row.path for row in rows} == set(lab.glob("recordings/walks/*/*"))
    return [(row.subject, row.path.parent.name) for row in rows]


def add_case(gallery, named=None, ranked=(), sha256="other"):
    ((case,),) = sql(gallery, "INSERT INTO cases VALUES (NULL, 'a case', '', '{}') RETURNING id")
    sql(gallery, "INSERT INTO case_clips VALUES (NULL, ?, 'clip.mp4', ?, '{}')", case, sha256)
    sql(
        gallery,
        "INSERT INTO case_events VALUES (?1, ?1, (SELECT id FROM people WHERE name = ?2), '', '', '{}')",
        case,
        named,
    )
    for place, name in enumerate(ranked, 1):
        sql(gallery, "INSERT INTO case_candidates SELECT ?, id, ?, 0 FROM people WHERE name = ?", case, place, name)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    captures = CaptureFolder((folder := tmp_path_factory.mktemp("lab")) / "recordings")
    for take, subject in enumerate(SUBJECTS):
        walk = perform(1 + (subject == "Bob"), take, route=Route(length_m=3))
        write_clip(folder / f"{take}.mkv", walk, side_camera(), colour=False, fps=15).replace(record(captures, subject))
    record(captures, "Alcie", "probe")
    record(captures, "émile", "probe")
    run("enroll", folder / "g", "--from", captures.manifest, "--consent", "form 1")
    return folder


@pytest.fixture
def lab(original, tmp_path):
    """A copy of both gallery and recordings, whose changes must never reach the original."""
    yield shutil.copytree(original, tmp_path / "lab")
    assert [subject for subject, _ in listed(original)] == [*SUBJECTS, "Alcie", "émile"]


def test_names_sort_as_a_reader_expects():
    names = ["ada", "Ægir", "Bob", "Díaz", "Dirk", "Ed", "émile", "Eve", "Łukasz", "Ørjan", "p2", "P10", "Zoë", "张"]
    assert sorted(sorted(names), key=name_order) == names


def test_people_and_walks_are_listed(lab):
    people = run("list", lab / "g")
    assert [(one["name"], one["walks"]) for one in people] == [("Alcie", 2), ("Bob", 1), ("émile", 0)]
    walks = run("list", lab / "g", "Alcie")
    assert [(one["id"], one["passes"], one["consent"]) for one in walks] == [(1, 1, "form 1"), (2, 1, "form 1")]
    assert sum(one["frames"] for one in walks) == people[0]["frames"]
    assert all(one["turn_deg"] < 10 for one in walks)


def test_a_rename_reaches_the_recordings_and_merges_only_on_request(lab):
    add_case(lab / "g", named="Alcie", ranked=["Bob", "Alcie"])
    assert run("rename", lab / "g", "Alcie", "Alice")[0]["recordings"] == 3
    assert [folder for subject, folder in listed(lab) if subject == "Alice"] == [
        "0001-Alice",
        "0002-Alice",
        "0004-Alice",
    ]
    assert b"Alcie" not in (lab / "recordings/walks.csv").read_bytes()
    for taken in ("Bob", "émile"):
        assert "--merge" in run("rename", lab / "g", "Alice", taken, status=1)
    assert "no one named" in run("rename", lab / "g", "Alcie", "x", status=1)
    run("rename", lab / "g", "Alice", "Bob", "--merge")
    assert [(one.name, one.walks) for one in gaitprint.list_people(lab / "g")] == [("Bob", 3)]
    assert sql(lab / "g", "PRAGMA foreign_key_check") == []
    assert run("forget", lab / "g", "Bob", "--yes") == [
        {"name": "Bob", "walks_erased": 3, "recordings_erased": 4, "cases_erased": 1, "cases": [ANY]}
    ]


def test_a_moved_walk_is_erased_with_its_new_owner_and_a_name_in_a_case_stays_erasable(lab):
    add_case(lab / "g", named="Bob")
    assert run("move", lab / "g", 3, "Cy")[0]["is_new"]
    run("move", lab / "g", 2, "Cy")
    assert [one["id"] for one in run("list", lab / "g", "Cy")] == [2, 3]
    assert [(one.name, one.cases) for one in gaitprint.list_unenrolled(lab / "g")] == [("Bob", 1), ("émile", 0)]
    assert "no one named" in run("list", lab / "g", "Bob", status=1)
    assert "no walk" in run("move", lab / "g", 10**30, "Cy", status=1)
    assert (gaitprint.forget(lab / "g", "Bob").cases, gaitprint.forget(lab / "g", "Cy").recordings) == (1, 2)
    assert listed(lab) == [("Alcie", "0001-Alcie"), ("Alcie", "0004-Alcie"), ("émile", "0005-émile")]


def test_one_walk_is_erased_to_the_byte_with_its_video_and_the_cases_of_its_footage(lab):
    gallery, (kept, erased) = lab / "g", gaitprint.list_walks(lab / "g", "Alcie")
    gaitprint.set_consent(gallery, "Alcie", "withdrawn-note", walk_id=erased.id)
    add_case(gallery, sha256=erased.sha256)
    add_case(gallery, named="Alcie", sha256=kept.sha256)
    traces = [b"withdrawn-note", erased.sha256.encode(), sql(gallery, "SELECT walk FROM passes")[1][0][-100:]]
    assert all(trace in gallery.read_bytes() for trace in traces)
    assert "not 'Bob'" in run("forget", gallery, "Bob", "--walk", erased.id, "--yes", status=1)
    assert run("forget", gallery, "Alcie", "--walk", erased.id, "--yes") == [
        {"name": "Alcie", "walks_erased": 1, "recordings_erased": 1, "cases_erased": 1}
        | {"cases": [{"id": 1, "title": "a case"}]}
    ]
    assert not any(trace in path.read_bytes() for trace in traces for path in lab.rglob("*") if path.is_file())
    assert (gaitprint.list_walks(gallery, "Alcie"), len(listed(lab))) == ([kept], 4)
    assert sql(gallery, "PRAGMA foreign_key_check") == []
    gaitprint.forget(gallery, "Bob", walk_id=3)
    assert b"Bob" not in gallery.read_bytes()


def test_a_consent_note_is_replaced_in_the_gallery_and_the_recordings(lab):
    run("consent", lab / "g", "Alcie", "=form 2")
    assert [one.consent for one in gaitprint.list_walks(lab / "g", "Alcie")] == ["=form 2"] * 2
    notes = [row.label("consent") for row in read_manifest(lab / "recordings/walks.csv")]
    assert (notes, gaitprint.list_walks(lab / "g", "Bob")[0].consent) == (["=form 2", "=form 2", "", "", ""], "form 1")


def test_forget_reaches_the_unenrolled_and_can_keep_recordings(lab):
    assert run("forget", lab / "g", "e\u0301mile", "--yes")[0]["recordings_erased"] == 1
    assert "no one named" in run("forget", lab / "g", "émile", "--yes", status=1)
    run("forget", lab / "g", "Alcie", "--keep-recordings", "--yes")
    assert [(one.name, one.recordings) for one in gaitprint.list_unenrolled(lab / "g")] == [("Alcie", 3)]


def test_a_number_that_is_used_again_is_not_taken_for_the_old_recording(lab):
    captures = CaptureFolder(lab / "recordings")
    for subject in ("Bob", "Alcie", "émile"):
        captures.erase(subject)
    video = record(captures, "Dee")
    captures.amend(captures.rows(), {"started": "2026-02-02T10:00:00+00:00"})
    assert (gaitprint.forget(lab / "g", "Alcie").recordings, video.exists()) == (0, True)


def test_a_folder_that_is_away_is_reported_and_another_in_its_place_is_left_alone(tmp_path, caplog):
    (settings := tmp_path / "station.toml").write_text('recordings = "recordings"\n[cameras.a]\nsource = "a"')
    with open_gallery(tmp_path / "g", create=True):
        record(CaptureFolder(tmp_path / "recordings"), "p1")
    run("capture", "link", settings, tmp_path / "g")
    (tmp_path / "recordings").rename(tmp_path / "moved")
    other = record(CaptureFolder(tmp_path / "recordings"), "p1")
    run("forget", tmp_path / "g", "p1", "--yes", status=1)
    assert "can't be found" in caplog.text
    settings.write_text(settings.read_text().replace('"recordings"', '"moved"'))
    run("capture", "link", settings, tmp_path / "g")
    assert (gaitprint.forget(tmp_path / "g", "p1").recordings, other.exists()) == (1, True)
    assert run("capture", "erase", settings, "p1", "--yes") == [{"subject": "p1", "walks_erased": 0}]
