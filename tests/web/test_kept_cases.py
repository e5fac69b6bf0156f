"""Cases as the gallery keeps them: after a crash, from the command line, pooled, and erased."""

import json
import os
import re
import shlex
import subprocess
import sys
from html import unescape

import numpy as np
import pytest
from typer.testing import CliRunner

import gaitprint
from gaitprint.api.casework.pictures import Frames
from gaitprint.cli.app import app
from gaitprint.core.reading import ReadOptions
from gaitprint.formats.cameras import write_rig
from gaitprint.formats.footage import open_footage
from gaitprint.geometry.calibration.walker.priors import USUAL_STATURE_M
from gaitprint.intake.walks import read_walks
from gaitprint.simulation import Route, perform, side_camera, side_walk, write_clip, write_rig_masks
from tests.matching.circuits import PROBE_CAMERA
from tests.matching.simulated import RIG
from tests.web.scenes import changed, fetch, files_in, new_case, outcome, pick, upload, write_walkers


def run(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def repeat_report(report):
    """Runs the command that a report prints."""
    words = re.sub("<.*?>", "", re.search('<pre class="command">(.*?)</pre>', report, re.DOTALL)[1])
    result = CliRunner().invoke(app, shlex.split(unescape(words))[1:])
    assert result.exit_code == 0, result.output
    return result.output


def test_a_case_outlives_a_killed_server_with_the_same_result(serve, connect, private, dozen, two_walkers):
    command = [sys.executable, "-c", "from gaitprint.cli.app import app; app()", "serve", dozen]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(private)}) as it:
        try:
            client = connect(it.stdout.readline().strip())
            pick(client, case := new_case(client, two_walkers), 2)
            changed(client, case, "compare")
            before = changed(client, case, "describe", title="Back door", notes="Seen on Monday")
            assert fetch(client, f"{case}/clips/1/200").status_code == 200
            assert [path.name for path in files_in(private)] == ["two.mkv"]
        finally:
            it.kill()
    assert before["finding"]["name"] == "p02"

    client = connect(serve(dozen))
    after = changed(client, case, "recall")
    assert after == before | {"clips": [before["clips"][0] | {"has_footage": False}]}
    assert "Seen on Monday" in outcome(client, f"{case}/report")["result"]
    assert fetch(client, f"{case}/strips/0").status_code == 200
    assert "needs the footage" in outcome(client, f"{case}/trim", clip=1, end_s=5)["error"]
    other = upload(client, "two.mkv", two_walkers.read_bytes() + b"\0")
    assert "not the file" in outcome(client, f"{case}/footage", clip=1, footage=other)["error"]
    same = upload(client, "renamed.mkv", two_walkers.read_bytes())
    assert changed(client, case, "footage", clip=1, footage=same) == before

    (kept,), (direct,) = run("case", dozen, 1), run("identify", dozen, two_walkers, "--track", 2)
    assert kept["candidates"] == before["finding"]["candidates"] == direct["candidates"]
    assert [one["action"] for one in run("case", dozen, 1, "--history")] == ["open", "assign", "search", "describe"]
    changed(client, case, "trim", clip=1, end_s=5.9)
    assert run("case", dozen, 1, "--entry", kept["entry"]) == [kept]
    assert b"Seen on Monday" in dozen.read_bytes()
    run("case", dozen, 1, "--delete", "--yes")
    assert b"Seen on Monday" not in dozen.read_bytes() and run("case", dozen) == []
    assert client.get("api/state").json()["cases"] == []
    assert "renamed.mkv" not in [path.name for path in files_in(private)]


def test_pooled_clips_a_cohort_and_a_known_clip_give_what_the_library_gives(
    serve, connect, dozen, two_walkers, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    again, known = write_walkers(tmp_path / "again.mkv", [2], 2), write_walkers(tmp_path / "known.mkv", [2], 3)
    (other, walker), (second,), (own,) = map(read_walks, (two_walkers, again, known))
    client = connect(serve(dozen))
    case = new_case(client, two_walkers)
    changed(client, case, "roles", roles={1: "cohort", 2: "walker"})
    for clip, role in (again, "walker"), (known, "known"):
        changed(client, case, "add", footage=upload(client, clip.name, clip.read_bytes()), role=role)
    twice = upload(client, "copy.mkv", again.read_bytes())
    assert "in the case already" in outcome(client, f"{case}/add", footage=twice, role="walker")["error"]

    finding = changed(client, case, "compare", action="name", name="p02")["finding"]
    expected = gaitprint.verify(dozen, "p02", [walker, second], cohort=[other])
    assert (finding["candidates"][0]["score"], finding["weight"]["log10_lr"]) == (expected.score, expected.log10_lr)
    report = outcome(client, f"{case}/report")["result"]
    assert all(walk.origin.sha256 in report for walk in (walker, second)) and "Taken as other people" in report

    assert changed(client, case, "compare", action="clip")["finding"]["weight"] is None
    weight = changed(client, case, "compare", action="clip", against_gallery=True)["finding"]["weight"]
    assert weight["log10_lr"] == gaitprint.compare(own, [walker, second], reference=dozen, cohort=[other]).log10_lr
    assert f"ratio {weight['ratio']}." in repeat_report(outcome(client, f"{case}/report")["result"])
    assert f"ratio {finding['weight']['ratio']}." in repeat_report(report)
    changed(client, case, "remove", clip=3)
    assert own.origin.sha256.encode() not in dozen.read_bytes()


def test_key_frames_keep_their_feet_and_stay_in_the_pass(serve, connect, two_walkers, tmp_path):
    client = connect(serve(tmp_path / "new.gait"))
    pick(client, case := new_case(client, two_walkers), 1)
    write_rig(tmp_path / "camera.toml", [side_camera()])
    changed(client, case, "camera", clip=1, file=upload(client, "c.toml", (tmp_path / "camera.toml").read_bytes()))

    def feet(**change):
        changed(client, case, "corrections", pass_id=1, **change)
        gait = fetch(client, f"{case}/passes/1/gait").json()
        return dict(zip(gait["mid_stance_times"], gait["left_foot_passes"], strict=True))

    planted = feet(left_foot_passes_first=True)
    times = list(planted)
    for kept in times[1:], [times[1], *times[3:]], times:
        assert feet(mid_stance_times=kept) == {time: planted[time] for time in kept}
    for wrong, cause in ([*times, 9.0], "must lie in the pass"), ([*times, times[0] + 0.01], "apart"):
        assert cause in outcome(client, f"{case}/corrections", pass_id=1, mid_stance_times=wrong)["error"]

    places_m = np.array([(x, y, z) for x in (-1, 1.5) for y in (-1, 1) for z in (0, 1.5)])
    points = [
        {"pixel": pixel.tolist(), "place_m": (100 * place).tolist()}
        for pixel, place in zip(side_camera().project(places_m), places_m, strict=True)
    ]
    assert changed(client, case, "points", clip=1, points=points[:1])["camera"]["has_file"]
    assert changed(client, case, "points", clip=1, points=points)["camera_fault"].endswith("type the places in metres")


def test_erasure_reaches_a_case_of_one_camera_of_a_3d_walk(serve, connect, private, tmp_path):
    walk = write_rig_masks(tmp_path / "walk", perform(1, route=Route(length_m=3)), RIG, fps=10)
    gaitprint.enroll(tmp_path / "lab.gait", "p01", walk, options=ReadOptions(rig=RIG, voxel_m=0.03))
    client = connect(serve(tmp_path / "lab.gait"))
    new_case(client, min(walk.iterdir()))
    assert gaitprint.forget(tmp_path / "lab.gait", "p01").cases == 1
    assert client.get("api/state").json()["cases"] == [] and not files_in(private)


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_frames_come_in_any_order(tmp_path, suffix):
    clip = write_clip(tmp_path / f"a{suffix}", perform(1, route=Route(length_m=16)), side_camera((96, 72)), fps=10)
    with open_footage(clip) as footage:
        pictures = {frame.time: frame.rgb() for frame in footage.frames()}
    for order in list(pictures)[::-7], np.random.default_rng(0).permutation(list(pictures))[:20]:
        frames = Frames(clip, ReadOptions())
        assert all(np.array_equal(frames.at(time), pictures[time]) for time in order)
        frames.close()


def test_the_camera_starts_as_an_estimate_that_can_be_adjusted(serve, connect, tmp_path):
    client = connect(serve(tmp_path / "new.gait"))
    clip = write_clip(tmp_path / "yard.mkv", perform(1, route=Route(40, 5)), PROBE_CAMERA, colour=False)
    case, true_deg = new_case(client, clip), np.degrees(np.arctan2(2.6 - 0.9, 9))
    start = fetch(client, f"{case}/estimate").json()
    assert (start["adjusted"], fetch(client, case).json()["camera"]) == (False, None)
    assert start["tilt_deg"] == pytest.approx(true_deg, abs=2 * start["doubt"]["tilt_deg"])
    plain, grid = (fetch(client, f"{case}/clips/1/9", layer=layer).content for layer in ("none", "floor"))
    assert plain != grid

    assert changed(client, case, "adjust", tilt_deg=true_deg, roll_deg=0, focal_px=760)["camera"]["is_estimate"]
    adjusted = fetch(client, f"{case}/estimate").json()
    assert [adjusted[name] for name in ("tilt_deg", "roll_deg", "focal_px")] == pytest.approx([true_deg, 0, 760])
    assert adjusted["height_m"] == pytest.approx(2.6 * USUAL_STATURE_M / perform(1).stature_m, rel=0.05)
    assert fetch(client, f"{case}/passes/1/gait").json()["stature_m"] is None
    assert "above the horizon" in outcome(client, f"{case}/adjust", tilt_deg=-30, roll_deg=0, focal_px=760)["error"]
    assert changed(client, case, "no-adjustment")["camera"] is None
    assert fetch(client, f"{case}/estimate").json() == start


def test_a_refused_comparison_is_in_the_history_once_and_follows_the_name(serve, connect, two_walkers, tmp_path):
    gaitprint.enroll(gallery := tmp_path / "g", "Ada", side_walk(1))
    client = connect(serve(gallery))
    pick(client, case := new_case(client, two_walkers), 1)
    changed(client, case, "compare")
    for name in "Ada", "Ada", "nobody":
        assert outcome(client, f"{case}/compare", action="name", name=name)["error"]
    assert fetch(client, case).json()["result"] == "stands"
    gaitprint.rename(gallery, "Ada", "Bea")
    *_, search, refusal = gaitprint.case_history(gallery, 1)
    assert (search.action, refusal.action) == ("search", "refused")
    assert refusal.text.startswith("A comparison with Bea (method auto) was refused: a likelihood ratio needs")
    shown = CliRunner().invoke(app, ["forget", str(gallery), "Bea", "--yes"]).stdout
    assert re.search(r"Erased cases.*1\s+two.mkv", shown, re.DOTALL)
