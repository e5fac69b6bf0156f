"""Access, uploads and jobs, over HTTP and without a browser."""

import gc
import hashlib
import os
import signal
import stat
import subprocess
import sys
from threading import Event

import pytest
from typer.testing import CliRunner

from gaitprint.api.casework import clips
from gaitprint.api.enroll import enroll
from gaitprint.api.evaluate import evaluate
from gaitprint.api.people import forget, list_people
from gaitprint.cli.app import app
from gaitprint.core.errors import InputError
from gaitprint.core.parallel import parallel_map
from gaitprint.core.progress import tracked
from gaitprint.gallery.store import StoredPass
from gaitprint.simulation import perform, side_camera, side_walk, write_clip
from gaitprint.web.jobs import Jobs
from tests.web.scenes import PATIENCE_S, changed, fetch, files_in, new_case, outcome, pick, upload

REQUESTS = [("GET", ""), ("GET", "main.js"), ("GET", "api/state"), ("POST", "api/uploads"), ("GET", "nothing")]


def test_every_request_needs_the_token_this_host_and_our_own_origin(serve, connect, tmp_path):
    client = connect(address := serve(tmp_path / "new.gait"))
    root, token = address.split("?token=")
    assert root.startswith("http://127.0.0.1:")
    assert len(token) > 40 and token not in serve(tmp_path / "new.gait")
    for method, path in REQUESTS:
        assert client.request(method, path).status_code == (404 if path == "nothing" else 200)
        assert client.request(method, path, headers={"Origin": root[:-1]}).status_code != 403
        for wrong in ("", f"{token[:-1]}/", f"{token}x/", "é/", "/"):
            assert client.request(method, f"{root}{wrong}{path}").status_code == 403
        foreign = [("Host", f"example.test:{client.base_url.port}"), ("Host", "127.0.0.1"), ("Origin", "null")]
        for name, value in [*foreign, ("Origin", "http://example.test"), ("Origin", "http://127.0.0.1:1")]:
            refusal = client.request(method, path, headers={name: value})
            assert refusal.status_code == 403
            assert token not in refusal.text
    assert client.get(f"{root}?token={token[:-1]}").status_code == 403
    assert client.get(address, headers={"Host": "example.test"}).status_code == 403
    headers = client.get(address, follow_redirects=True).raise_for_status().headers
    assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_uploads_are_private_and_stay_in_their_folder(serve, connect, private, tmp_path):
    client = connect(serve(tmp_path / "new.gait"))
    for name in ("../../../x.mp4", "..", "a\\b:c", "步 é.MP4"):
        upload(client, name, b"content")
    (folder,) = private.iterdir()
    assert [len(path.relative_to(folder).parts) for path in files_in(private)] == [5] * 4
    if os.name == "posix":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *files_in(folder))] == [0o700, *[0o600] * 4]


@pytest.mark.parametrize("stated", [True, False])
def test_an_upload_over_the_limit_is_refused_and_nothing_of_it_is_kept(serve, connect, private, tmp_path, stated):
    client = connect(serve(tmp_path / "new.gait", most_upload_bytes=1000))
    batch = upload(client, "first.mp4", bytes(600))
    content = bytes(401) if stated else iter([bytes(400), bytes(1)])
    refusal = client.put(f"api/uploads/{batch}", params={"name": "second.mp4"}, content=content)
    assert refusal.json()["error"].startswith("second.mp4: this upload is over the limit")
    assert not files_in(private)


def test_a_form_is_never_read_past_its_limit(serve, connect, tmp_path):
    client = connect(serve(tmp_path / "new.gait"))
    for content in (bytes(2**20 + 1), iter([b"{}"])):
        assert client.post("api/people/erase", content=content).status_code == 413


def test_remedies_name_the_fields_of_the_page(serve, connect, two_walkers, tmp_path):
    client = connect(serve(tmp_path / "new.gait"))
    footage = upload(client, "a --rig.mkv", two_walkers.read_bytes())
    said = outcome(client, "enrolments", name="p1", footage=footage, start_s=60)["said"]
    assert said.startswith("a --rig.mkv: ") and "--start is “Start (s)”" in said and "rig file" not in said


@pytest.mark.parametrize("on_the_page", [True, False])
def test_erasure_reaches_memory_cases_uploads_and_the_cache(
    serve, connect, private, tmp_path, monkeypatch, on_the_page
):
    (folder := tmp_path / "kept").mkdir()
    monkeypatch.setenv("GAITPRINT_CACHE", str(folder / "cache"))
    gallery, name = folder / "lab.gait", f"to-be-erased-{on_the_page}"
    own, other = (write_clip(tmp_path / f"{n}.mkv", perform(n), side_camera(), colour=False) for n in (1, 2))
    write_clip(tmp_path / "3.mkv", perform(1, 1), side_camera(), colour=False)
    enroll(gallery, name, own)
    enroll(gallery, "p2", side_walk(2, 1))
    (tmp_path / "walks.csv").write_text("path,subject,role\n1.mkv,a,gallery\n2.mkv,b,gallery\n3.mkv,a,probe")
    evaluate(tmp_path / "walks.csv")
    (tmp_path / "station.toml").write_text('recordings = "none"\n[cameras.a]\nsource = "a.mp4"')
    client = connect(serve(gallery, capture=tmp_path / "station.toml"))
    cases = [new_case(client, clip, "a.mkv") for clip in (own, other)]
    assert name in str(changed(client, cases[1], "compare")["finding"]["candidates"])
    assert fetch(client, "people/passes/1/0").status_code == 200
    assert name in outcome(client, f"{cases[0]}/compare", action="name", name=name)["title"]
    traces = [name.encode(), own.read_bytes(), hashlib.sha256(own.read_bytes()).hexdigest().encode()]

    def held():
        gc.collect()
        contents = [path.read_bytes() for path in files_in(folder) + files_in(private)]
        in_memory = [one.person for one in gc.get_objects() if type(one) is StoredPass]
        cached = files_in(folder / "cache")
        return [*(any(trace in content for content in contents) for trace in traces), name in in_memory, bool(cached)]

    assert held() == [True] * 5
    if on_the_page:
        said = outcome(client, "people/erase", name=name, videos=True)["said"]
        assert said == f"Erased {name}, with 1 case: “a.mkv”."
    else:
        forget(gallery, name)
    assert [f"cases/{case['id']}" for case in client.get("api/state").json()["cases"]] == cases[1:]
    assert [job["title"] for job in client.get("api/state").json()["jobs"]] == ["Erasing"] * on_the_page
    assert held() == [False] * 5
    assert fetch(client, "people/passes/1/0").status_code == 400


def test_bad_requests_get_words(serve, connect, tmp_path, two_walkers, monkeypatch):
    client = connect(serve(tmp_path / "new.gait"))
    case = new_case(client, two_walkers)
    assert "no pass 3" in outcome(client, f"{case}/roles", roles={3: "walker"})["error"]
    assert "before the end" in outcome(client, f"{case}/trim", clip=1, start_s=3, end_s=2)["error"]
    assert "calibrate it" in outcome(client, f"{case}/corrections", pass_id=1, left_foot_passes_first=True)["error"]
    assert outcome(client, f"{case}/report")["stale"]
    assert "ends before" in outcome(client, f"{case}/trim", clip=1, start_s=50)["error"]
    assert changed(client, case, "trim", clip=1, end_s=0.3)["clips"][0]["fault"]
    in_line = [{"pixel": [10 * n, 10 * n], "place_m": [n, 0, 0]} for n in range(5)]
    assert "on one line" in changed(client, case, "points", clip=2, points=in_line)["camera_fault"]
    camera = outcome(client, f"{case}/camera", clip=2, file=upload(client, "camera.toml", b"["))
    assert camera["error"].startswith("camera.toml: this is not TOML")
    assert "no frame 300" in fetch(client, f"{case}/clips/2/300").json()["error"]
    assert client.post(f"api/{case}/trim", json={"clip": 2}).json()["error"].startswith("case_version: ")
    assert fetch(client, "cases/9/clips/1/0").status_code == 409
    assert "--capture" in outcome(client, "capture/connect", enrol=False)["error"]
    monkeypatch.setattr(clips, "MOST_FRAMES", 100)
    assert (
        "limit of 100 frames"
        in outcome(client, "cases", footage=upload(client, "a.mkv", two_walkers.read_bytes()))["error"]
    )


def test_an_encrypted_gallery_is_made_and_read(serve, connect, private, tmp_path):
    pytest.importorskip("sqlcipher3")
    client = connect(serve(tmp_path / "new.gait", passphrase="four plain words here"))
    clip = write_clip(tmp_path / "walk.mkv", perform(1), side_camera(), colour=False)
    footage = upload(client, "walk.mkv", clip.read_bytes())
    assert outcome(client, "enrolments", name="p01", footage=footage)["said"].startswith("Enrolled walk.mkv as p01")
    assert not files_in(private)
    assert [person["name"] for person in fetch(client, "people").json()] == ["p01"]
    assert fetch(client, "people/passes/1/0").headers["Content-Type"] == "image/jpeg"
    assert changed(client, new_case(client, clip), "describe", notes="secret words")["notes"] == "secret words"
    assert b"secret words" not in (tmp_path / "new.gait").read_bytes()
    with pytest.raises(InputError):
        list_people(tmp_path / "new.gait")


def test_a_named_person_is_weighed_and_an_earlier_search_is_disclosed(serve, connect, tmp_path, two_walkers):
    for person in range(1, 13):
        enroll(tmp_path / ("lab.gait" if person < 3 else "town.gait"), f"p{person:02}", side_walk(person))
    client = connect(serve(tmp_path / "lab.gait", reference=tmp_path / "town.gait"))
    pick(client, case := new_case(client, two_walkers), 2)
    same, other = (changed(client, case, "compare", action="name", name=name)["finding"] for name in ("p02", "p01"))
    assert same["weight"]["log10_lr"] > 0 > other["weight"]["log10_lr"]
    assert "town.gait" in same["weight"]["another_person"]
    assert "had been searched" not in outcome(client, f"{case}/report")["result"]
    outcome(client, f"{case}/compare")
    # A new case of the same footage hides nothing.
    pick(client, case := new_case(client, two_walkers), 2)
    assert "had been searched" in changed(client, case, "compare", action="name", name="p02")["finding"]["cautions"][0]
    assert "had been searched" in outcome(client, f"{case}/report")["result"]


def test_cancelling_reaches_parallel_work_and_jobs_that_wait():
    jobs, endings, steps = Jobs(str, 2), [], []

    def endless(_):
        for step in tracked(range(10 * PATIENCE_S), "inner"):
            steps.append(step)
            Event().wait(0.1)

    running = jobs.start("", lambda: list(parallel_map(endless, range(6), "outer")))
    waiting = jobs.start("", lambda: steps.append("began"), afterwards=lambda: endings.append(True))
    for state in (waiting, running):
        jobs.cancel(state["job"])
    jobs.shut_down()
    assert [jobs.state(state["job"]).get("cancelled") for state in (running, waiting)] == [True, True]
    assert endings == [True]
    assert "began" not in steps and steps.count(0) <= 2


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_the_command_logs_no_token_and_deletes_uploads_when_it_is_stopped(connect, private, tmp_path, name):
    # A test run in the background may have inherited the signal as ignored.
    usual = "signal.default_int_handler" if name == "SIGINT" else "signal.SIG_DFL"
    program = f"import signal; signal.signal(signal.{name}, {usual}); from gaitprint.cli.app import app; app()"
    command, environment = (
        [sys.executable, "-c", program, "serve", tmp_path / "new.gait"],
        os.environ | {"TMPDIR": str(private)},
    )
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as server:
        try:
            client = connect(address := server.stdout.readline().strip())
            upload(client, "clip.mp4", b"content")
            assert client.get("api/cases/none").status_code == 400
            assert files_in(private)
        finally:
            server.send_signal(getattr(signal, name))
        output, log = server.communicate(timeout=PATIENCE_S)
    assert server.returncode == 0
    assert address.split("=")[1] not in output + log
    assert "Traceback" not in log
    assert list(private.iterdir()) == []


def test_a_taken_port_or_a_wrong_gallery_stops_the_command(serve, connect, tmp_path):
    port = connect(serve(tmp_path / "new.gait")).base_url.port
    taken = CliRunner().invoke(app, ["serve", str(tmp_path / "new.gait"), "--port", str(port)])
    assert (taken.exit_code, f"port {port}: " in taken.stderr) == (1, True)
    (tmp_path / "notes.txt").write_text("not a gallery")
    assert CliRunner().invoke(app, ["serve", str(tmp_path / "notes.txt")]).exit_code == 1
