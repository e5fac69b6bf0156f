"""`gaitprint enroll`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, session, unusable
from gaitprint.cli.reading import reads_footage
from gaitprint.core.errors import InputError, UsageError

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions


def register(app: typer.Typer) -> None:
    app.command()(enroll)


@reads_footage(without="camera corrections")
def enroll(
    gallery: options.GalleryFile,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Who walks.")] = None,
    walks: Annotated[
        list[str] | None, typer.Argument(metavar="WALK", help="Videos, or folders or archives of frames.")
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="walks.csv",
            help="Enrol this list's rows whose role is gallery or empty, in place of NAME.",
        ),
    ] = None,
    consent: Annotated[str, typer.Option(metavar="NOTE", help="A note on the lawful basis, kept with the walk.")] = "",
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Enrol even what seems to be a copy, several people or someone else.")
    ] = False,
    encrypt: options.Encrypt = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Add a person's walks to a gallery.

    Give a NAME and their WALKs, or many people at once with --from. The gallery is created if it doesn't exist.
    """
    from gaitprint.api.enroll import EnrolmentRequest, enroll_all, manifest_requests
    from gaitprint.api.workers import working_on
    from gaitprint.cli.passphrase import passphrase_for

    failed = False
    with session(), working_on(workers=workers, scheduler=scheduler):
        if manifest and name is None:
            requests = manifest_requests(manifest, reading, consent, confirm=confirm)
        elif name and Path(name).suffix and os.path.isfile(name):  # noqa: PTH113 (Path raises on long names)
            raise UsageError(f"{name} is a file; give the person's NAME before the walks")
        elif name is not None and walks and not manifest:
            requests = [EnrolmentRequest(name, walk, reading, consent, confirm) for walk in walks]
        else:
            raise UsageError("give either NAME and at least one WALK, or --from walks.csv")
        for result in enroll_all(gallery, requests, passphrase=passphrase_for(gallery, encrypt=encrypt)):
            if isinstance(result, InputError):
                failed = True
                unusable(result, as_json)
            elif as_json:
                print_json(asdict(result))
            else:
                outcome = "enrolled" if result.added else "was already enrolled"
                outcome = f"is a copy of {result.copy_of}, which {outcome}" if result.copy_of else outcome
                passes = f"{result.passes} pass{'es' * (result.passes > 1)}, {result.frames} frames"
                print(f"{result.walk}: {outcome} as {result.name} ({passes})", flush=True)
    raise typer.Exit(int(failed))
