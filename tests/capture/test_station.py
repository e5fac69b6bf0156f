import csv
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from gaitprint.api.capture import SessionPlan, Station, erase_recordings
from gaitprint.capture.folder import CaptureFolder
from gaitprint.capture.recorder import Recorder
from gaitprint.capture.session import Session
from gaitprint.capture.settings import read_settings
from gaitprint.cli.app import app
from gaitprint.core.errors import InputError, UsageError
from gaitprint.formats.footage import open_footage
from gaitprint.formats.manifest import read_manifest
from gaitprint.formats.video_writer import write_video
from tests.formats.encoding import encode

STILL = {"source": "color=gray:size=96x64:rate=20", "format": "lavfi"}
ZONES = {"entry": {"camera": "a", "box": [0, 0, 0.2, 1]}, "exit": {"camera": "a", "box": [0.8, 0, 1, 1]}}


def capture(*arguments):
    return CliRunner().invoke(app, ["capture", *map(str, arguments)])


def frame_times(path):
    with open_footage(path) as footage:
        return np.array([footage.clock_start + frame.time for frame in footage.frames()])


def test_a_fixed_time_gives_that_many_frames_with_the_background_and_the_consent(settings, tmp_path):
    path = settings({"a": None, "b": None})
    assert capture("background", path).exit_code == 0
    result = capture("record", path, "p01", "--consent", "form 7,\nsigned", "--seconds", 0.5, "--json")
    (row,) = read_manifest(tmp_path / "recordings" / "walks.csv")
    assert (result.exit_code, json.loads(result.stdout)["path"]) == (0, str(row.path))
    assert (row.subject, row.role, row.label("consent"), row.label("notes")) == ("p01", "gallery", "form 7, signed", "")
    assert np.array_equal(frame_times(row.path / "a.mkv"), frame_times(row.path / "b.mkv"))
    assert len(frame_times(row.path / "a.mkv")) == 10
    assert len(frame_times(tmp_path / "recordings" / row.label("background") / "b.mkv")) == 20
    if os.name == "posix":
        assert not any(entry.stat().st_mode & 0o077 for entry in tmp_path.glob("recordings/**/*"))


def test_hostile_ids_stay_text_and_are_erased_one_by_one(settings, tmp_path, until):
    subjects, path = ["=1+1", "../x", "<b>x</b>", "007", "CON", '张 "é";,'], settings({"a": None})
    manifest = tmp_path / "recordings" / "walks.csv"
    with Station(path) as station:
        for subject in subjects:
            station.start(SessionPlan(subject, "@note", seconds=0.1))
            until(lambda: station.status().state == "idle")
    rows = read_manifest(manifest)
    assert [row.subject for row in rows] == subjects
    assert {row.path.resolve().parents[1] for row in rows if row.path.is_file()} == {manifest.parent / "walks"}
    cells = [cell for line in csv.reader(manifest.read_text("utf-8-sig").splitlines()) for cell in line]
    assert not any(cell.startswith(("=", "@", "007")) for cell in cells)
    assert capture("erase", path, "../x").exit_code == 2
    assert capture("erase", path, "../x", "--yes").exit_code == 0
    assert [row.subject for row in read_manifest(manifest)] == [subjects[0], *subjects[2:]]
    assert [row.path.parent.exists() for row in rows] == [True, False, True, True, True, True]


def test_rows_and_columns_of_the_users_own_are_kept_and_their_footage_is_never_deleted(settings, tmp_path):
    path, captures = settings({"a": None}), CaptureFolder(tmp_path / "recordings")
    (captures.folder / "walks").mkdir(parents=True)
    (tmp_path / "own.mp4").touch()
    captures.manifest.write_text("Path;Subject;sex\n../own.mp4;p1;f\nwalks/..;p1;f\nwalks/0007-p2;p2;m\n")
    captures.put({"path": f"walks/{captures.new_walk('p3').name}", "subject": "p3"})
    assert erase_recordings(path, "p1") == 2
    rows = [(row.name, row.sex) for row in read_manifest(captures.manifest)]
    assert (rows, (tmp_path / "own.mp4").exists()) == ([("walks/0007-p2", "m"), ("walks/0008-p3", "")], True)
    with pytest.raises(InputError, match="no walk of p1"):
        erase_recordings(path, "p1")


def test_a_background_that_is_old_or_lacks_a_camera_is_not_used(tmp_path):
    captures = CaptureFolder(tmp_path)
    (shot := captures.new_background() / "a.mkv").touch()
    assert (captures.background("a"), captures.background("ab")) == (shot.parent, None)
    os.utime(shot, (0, time.time() - 3 * 3600))
    assert captures.background("a") is None


def test_start_and_stop_with_a_preview_and_an_enrolment_that_fails_in_words(settings, tmp_path, until):
    with Station(settings({"a": STILL}, zones=ZONES), gallery=tmp_path / "g") as station:
        station.start(SessionPlan("p01", "yes"))
        with pytest.raises(UsageError, match="still running"):
            station.shoot_background()
        until(lambda: list(tmp_path.glob("recordings/walks/*/a.mkv")))
        assert station.status().state == "recording"
        preview = cv2.imdecode(np.frombuffer(station.preview("a", width_px=192), np.uint8), cv2.IMREAD_COLOR)
        station.stop()
    (walk,) = station.status().walks
    assert abs(len(frame_times(walk.path)) - 20 * walk.seconds) <= 1.2
    assert (walk.enrolment, walk.error.startswith(walk.path)) == ("failed", True)
    assert (preview.shape, preview[64, 0].argmax(), np.ptp(preview[64, 96])) == ((128, 192, 3), 1, 0)


def test_a_file_plays_once_and_ends(settings, tmp_path, until):
    write_video(tmp_path / "clip.mp4", [np.zeros((48, 64, 3), np.uint8)] * 6, 20)
    with Station(settings({"a": {"source": "clip.mp4"}})) as station:
        (camera,) = until(lambda: [each for each in station.status().cameras if each.state == "ended"])
        assert (camera.frames, camera.dropped, camera.fps, camera.fault) == (6, 0, 20, "")
        with pytest.raises(InputError, match="no camera is live"):
            station.start(SessionPlan("p01", "yes"))


def test_only_a_walk_from_entry_to_exit_counts(settings, tmp_path, until):
    recorder, walks, missed = Recorder(read_settings(settings({"a": STILL}, zones=ZONES))), [], []
    until(lambda: recorder.cameras()[0].frames > 30)
    session = Session(
        SessionPlan("p01", "yes", walks=1), recorder, CaptureFolder(tmp_path), walks.append, missed.append
    )
    now_s = time.perf_counter()
    # Someone comes back through the exit, steps into the entry, and only then sets off.
    for crossing in [("exit", now_s - 0.3), ("entry", now_s - 0.2), ("entry", now_s), ("exit", now_s + 0.5)]:
        recorder.crossings.put(crossing)
    until(lambda: session.state == "idle")
    recorder.close()
    assert [row.path for row in read_manifest(tmp_path / "walks.csv")] == [Path(walks[0].path)]
    assert list(tmp_path.glob("walks/*/*")) == [Path(walks[0].path)]
    assert (len(frame_times(walks[0].path)), len(missed)) == (50, 1)


@pytest.mark.parametrize(
    "options",
    [["--consent", " "], ["--seconds", 1, "--walks", 1], ["--seconds", "nan"], ["--walks", 0], ["--walks", 1]],
)
def test_wrong_usage_records_nothing(settings, tmp_path, options):
    assert capture("record", settings({"a": None}), "p01", "--consent", "yes", *options).exit_code == 2
    assert not (tmp_path / "recordings").exists()


@pytest.mark.parametrize(("turn_deg", "mirrored", "pixel_aspect"), [(0, True, 1), (90, True, 1), (270, False, 2)])
def test_a_turned_or_mirrored_source_is_recorded_as_its_file_reads(
    settings, tmp_path, until, turn_deg, mirrored, pixel_aspect
):
    def prepare(stream):
        stream.set_display_rotation(turn_deg, hflip=mirrored)
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)

    picture = np.full((48, 64, 3), 60, np.uint8)
    picture[4:20, 4:28] = 220
    source = encode(tmp_path / "in.mp4", [picture] * 600, fps=5, prepare=prepare, options={"flags": "+ildct"})
    with Station(settings({"a": {"source": str(source)}})) as station:
        station.start(SessionPlan("p01", "form", seconds=0.3))
        until(lambda: station.status().state == "idle")
        preview = cv2.imdecode(np.frombuffer(station.preview("a"), np.uint8), cv2.IMREAD_COLOR)
    (row,) = read_manifest(tmp_path / "recordings" / "walks.csv")
    with open_footage(source) as file, open_footage(row.path) as recording:
        assert (recording.size, recording.stored_size) == (file.size, file.stored_size)
        truth = next(file.frames()).rgb()
        for shown in (next(recording.frames()).rgb(), cv2.resize(preview, file.size)):
            assert np.abs(shown.astype(int) - truth).mean() < 4


def test_stations_that_share_a_folder_lose_no_row(tmp_path):
    def record(subject):
        captures = CaptureFolder(tmp_path / "recordings")
        for _ in range(8):
            captures.put({"path": f"walks/{captures.new_walk(subject).name}", "subject": subject})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(record, "abcd"))
    rows = read_manifest(tmp_path / "recordings" / "walks.csv")
    assert sorted(int(row.path.name[:4]) for row in rows) == list(range(1, 33))


def test_a_walk_that_is_erased_while_it_is_recorded_stays_erased(tmp_path):
    captures = CaptureFolder(tmp_path / "recordings")
    captures.put(row := {"path": f"walks/{captures.new_walk('p1').name}", "subject": "p1"})
    assert captures.erase("p1") == 1
    captures.amend([row], {"notes": "finished"})
    assert captures.rows() == []
