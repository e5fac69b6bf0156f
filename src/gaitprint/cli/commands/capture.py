"""`gaitprint capture`."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gaitprint.cli import options
from gaitprint.cli.display import confirm_erasure, print_error, print_json, print_table, session
from gaitprint.core.errors import GaitprintError, UsageError

if TYPE_CHECKING:
    from gaitprint.api.capture import RecordedWalk, Station

SettingsFile = Annotated[Path, typer.Argument(metavar="SETTINGS", help="The station's settings file.")]
Subject = Annotated[str, typer.Argument(metavar="SUBJECT", help="The subject's id.")]

_HELP = """Record all of a rig's cameras at once.

SETTINGS is a TOML file like this:

\b
```toml
recordings = "recordings"
rig = "rig.toml"
[cameras.left]
source = "rtsp://user:password@192.0.2.10/stream"
options = { rtsp_transport = "tcp" }
[cameras.right]
source = "/dev/video0"
format = "v4l2"
[zones]
entry = { camera = "left", box = [0.05, 0.3, 0.15, 0.6] }
exit = { camera = "left", box = [0.85, 0.3, 0.95, 0.6] }
```
"""


def register(app: typer.Typer) -> None:
    group = typer.Typer(help=_HELP, no_args_is_help=True, rich_markup_mode=None)
    for command in (check, background, footage, record, link, erase, rehearse):
        group.command()(command)
    app.add_typer(group, name="capture")


def check(
    settings: SettingsFile,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each view, with the zones on it.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show each camera's frame rate and drops.

    It watches the cameras for two seconds.
    """
    from gaitprint.api.capture import check_cameras

    with session():
        cameras = check_cameras(settings, out=out)
    records = [asdict(camera) for camera in cameras]
    if as_json:
        for record in records:
            print_json(record)
    else:
        print_table(list(records[0]), (list(record.values()) for record in records))
    raise typer.Exit(int(any(camera.fault for camera in cameras)))


def background(settings: SettingsFile, as_json: options.Json = False) -> None:
    """Record the empty scene.

    The walks of the next two hours are read against it.
    """
    from gaitprint.api.capture import Station

    with session(), Station(settings) as station:
        _show_folder(station.shoot_background(), as_json)


def footage(
    settings: SettingsFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for a video from each camera.")],
    seconds: Annotated[float, typer.Option(metavar="N", help="How long to record.")] = 10.0,
    as_json: options.Json = False,
) -> None:
    """Record something else, such as a board.

    The videos go into a folder of their own, and are not listed as a walk.
    """
    from gaitprint.api.capture import Station

    with session(), Station(settings) as station:
        _show_folder(station.shoot(out, seconds=seconds), as_json)


def record(
    settings: SettingsFile,
    subject: Subject,
    consent: Annotated[str, typer.Option(metavar="NOTE", help="A note on the lawful basis, kept with each walk.")],
    seconds: Annotated[float | None, typer.Option(metavar="N", help="Record for this long.")] = None,
    walks: Annotated[
        int | None, typer.Option(metavar="N", help="Record this many walks, from entry zone to exit zone.")
    ] = None,
    role: Annotated[
        Literal["gallery", "probe"], typer.Option(help="A probe is a walk to test with, and is never enrolled.")
    ] = "gallery",
    gallery: Annotated[
        Path | None, typer.Option("--enroll", metavar="GALLERY", help="Enrol each walk as it is recorded.")
    ] = None,
    segmenter: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --enroll: how people are found, such as person.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Record a subject's walks.

    It records until Enter or Ctrl-C, for a fixed time, or for a number of walks.
    """
    from gaitprint.api.capture import SessionPlan, Station
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        plan = SessionPlan(subject, consent, seconds, walks, role)
        if segmenter and not gallery:
            raise UsageError("--segmenter is for the walks that --enroll enrols")
        passphrase = passphrase_for(gallery) if gallery else None
        with Station(settings, gallery=gallery, segmenter=segmenter, passphrase=passphrase) as station:
            station.start(plan)
            print(f"{'Waiting for' if walks else 'Recording'} {subject}; Enter or Ctrl-C stops.", file=sys.stderr)
            Thread(target=_stop_on_enter, args=(station,), daemon=True).start()
            for walk in _settled_walks(station):
                _show_walk(walk, as_json)
            status = station.status()
        if status.fault:
            raise GaitprintError(status.fault)
    raise typer.Exit(int(any(walk.error or any(each.fault for each in walk.cameras) for walk in status.walks)))


def link(settings: SettingsFile, gallery: options.GalleryFile, as_json: options.Json = False) -> None:
    """Tell a gallery where the recordings are.

    `forget` and `rename` then reach them. Recording with --enroll does this by itself.
    """
    from gaitprint.api.capture import link_station
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        _show_folder(link_station(settings, gallery, passphrase=passphrase_for(gallery)), as_json)


def erase(
    settings: SettingsFile,
    subject: Subject,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Delete a subject's recordings, for good.

    Galleries are left as they are; `gaitprint forget` erases the person there too.
    """
    from gaitprint.api.capture import erase_recordings

    with session():
        if not yes:
            confirm_erasure(f"every recording of {subject}")
        erased = erase_recordings(settings, subject)
    if as_json:
        print_json({"subject": subject, "walks_erased": erased})
    else:
        print(f"Deleted {erased} walk(s) of {subject}.")


def rehearse(
    rig: Annotated[Path, typer.Argument(metavar="RIG", help="The camera file to simulate.")],
    out: Annotated[Path, typer.Option(metavar="SETTINGS", help="The settings file to write for these streams.")],
    fps: Annotated[float, typer.Option(metavar="N", help="Frames a second.")] = 25.0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the --out file if it exists.")] = False,
    as_json: options.Json = False,
) -> None:
    """Stream simulated cameras, to practise on.

    The streams stay on this machine. Type people's numbers to send them through; Ctrl-C ends it.
    """
    from gaitprint.api import rehearsal

    with session(), suppress(KeyboardInterrupt), rehearsal.rehearse(rig, out, fps=fps, overwrite=overwrite) as stage:
        print(f"Streaming to {out}. Type people's numbers, such as 1 1 2, and Enter.", file=sys.stderr)
        for word in (word for line in sys.stdin for word in line.split()):
            try:
                performance, start_s = stage.send(int(word) if word.isdecimal() else 0)
            except UsageError as error:
                print_error(error)
                continue
            if as_json:
                print_json({"person": performance.person.name, "start_s": start_s})
            else:
                print(f"{performance.person.name} walks at {start_s:.1f} s", flush=True)
        time.sleep(max(stage.streams.empty_from_s - stage.streams.now_s, 0))


def _stop_on_enter(station: "Station") -> None:
    # The descriptor, as a thread that waits in sys.stdin holds a lock that Python needs in order to exit.
    with suppress(OSError), open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        if keys.isatty() and keys.readline():
            station.stop()


def _settled_walks(station: "Station") -> "Iterator[RecordedWalk]":
    """Each walk once it is closed and, if that was asked for, enrolled."""
    shown = set[str]()
    while True:
        status = station.status()
        walk = next((walk for walk in status.walks if walk.started not in shown), None)
        if walk and walk.enrolment != "pending":
            yield walk
            shown.add(walk.started)
        elif status.state == "idle" and not walk:
            return
        else:
            try:
                time.sleep(0.1)
            except KeyboardInterrupt:
                station.stop()


def _show_walk(walk: "RecordedWalk", as_json: bool) -> None:
    if as_json:
        print_json(asdict(walk))
        return
    frames = f"{walk.seconds:.1f} s, {sum(each.frames for each in walk.cameras)} frames"
    outcome = f"not enrolled: {walk.error}" if walk.error else walk.enrolment
    print(f"{walk.path}: {'; '.join(filter(None, [frames, walk.notes or 'none dropped', outcome]))}", flush=True)


def _show_folder(folder: Path, as_json: bool) -> None:
    if as_json:
        print_json({"folder": str(folder)})
    else:
        print(folder)
