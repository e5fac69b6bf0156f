"""Timing one feature through the command line, the API and the workbench."""

import shutil
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Thread

import httpx

import gaitprint
from benchmarks.harness import Timing, command, once
from benchmarks.inputs import made
from gaitprint.web.server import Workbench
from tests.web.scenes import changed, fetch, outcome, pick, upload

SIZES = (1, 10)
# Other programs disturb a longer run by a smaller share.
_WORTH_REPEATING_S = 0.8


class Scratch:
    def __init__(self, folder):
        self.folder, self._numbers = Path(folder), count()

    def new(self, suffix=""):
        return self.folder / f"new-{next(self._numbers)}{suffix}"

    def copy(self, path):
        return shutil.copy(path, self.new())

    def measured(self, gallery):
        """A copy that has this release's signatures, as any gallery has after its first search."""
        gaitprint.Identifier(copy := self.copy(gallery))
        return copy


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Scratch(folder)


def timed(job, size, arguments, call, on_page=None, peer="", peer_call=None, only_command_if_large=False):
    """`arguments` is a function too, as most runs need a new output. The first call, at x1, loads the kernels.

    Where start-up is all that parts the interfaces, a large job is timed as a command alone.
    """
    if size == 1:
        call()
    runs = [command(*arguments())]
    if runs[0][0] < _WORTH_REPEATING_S:
        runs.append(command(*arguments()))
    (seconds, megabytes), others = min(runs), size == 1 or not only_command_if_large
    return Timing(
        f"{job}, x{size}",
        seconds,
        peer,
        peer_call and once(peer_call),
        megabytes=megabytes,
        api_seconds=once(call) if others else None,
        page_seconds=once(on_page) if others and on_page else None,
    )


class Page:
    """What a browser asks of the workbench. A job that fails has no result, and so stops the benchmark."""

    def __init__(self, client):
        self.client = client

    def do(self, path, **form):
        return outcome(self.client, path, **form)["result"]

    def upload(self, path):
        if path.is_dir():
            path = made(f"{path.name}.zip", lambda archive: shutil.make_archive(archive.with_suffix(""), "zip", path))
        return upload(self.client, path.name, path.read_bytes())

    def compare(self, clip, name="", camera=None, known=None, cohort=(), report=False):
        case = f"cases/{self.do('cases', footage=self.upload(clip))['id']}"
        shown = pick(self.client, case, 1)["clips"][0]
        frame = shown["times"].index(shown["passes"][0]["middle"])
        self.get(f"{case}/clips/{shown['id']}/{frame}", layer="masks")
        if camera:
            self.do(f"{case}/camera", clip=shown["id"], file=self.upload(camera))
        for role, other in [*[("known", known)] * bool(known), *(("cohort", one) for one in cohort)]:
            self.do(f"{case}/add", footage=self.upload(other), role=role)
        action = "name" if name else "clip" if known else "search"
        finding = changed(self.client, case, "compare", action=action, name=name)["finding"]
        for rank in range(len(finding["candidates"]) + 1):
            self.get(f"{case}/strips/{rank}")
        if report:
            self.do(f"{case}/report")

    def get(self, path, **query):
        return fetch(self.client, path, **query).raise_for_status()

    def enrol(self, name, walk, rig=None):
        """Every track, whatever the doubts."""
        self.do("enrolments", name=name, footage=self.upload(walk), rig=rig and self.upload(rig), same_person=True)
        while questions := self.get("state").json()["questions"]:
            self.do(f"enrolments/{questions[0]['key']}", tracks=[one["track"] for one in questions[0]["tracks"]])


@contextmanager
def workbench(gallery):
    served = Workbench(gallery)
    (server := Thread(target=served.run)).start()
    try:
        with httpx.Client(base_url=served.address.replace("?token=", ""), timeout=600, trust_env=False) as client:
            yield Page(client)
    finally:
        served.stop()
        server.join()
