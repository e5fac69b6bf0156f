"""`gaitprint serve`."""

import signal
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import session
from gaitprint.core.errors import UsageError


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    gallery: options.GalleryFile,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port on 127.0.0.1; 0 is any free one.")
    ] = 0,
    capture: Annotated[
        Path | None, typer.Option(metavar="SETTINGS", help="A capture station's settings file, for the Capture page.")
    ] = None,
    reference: options.ReferenceFile = None,
    cohort: options.Cohort = None,
    encrypt: options.Encrypt = False,
) -> None:
    """Open the workbench in a browser.

    It prints the address of pages for people, cases and capture, which only this machine can reach. It needs the `web`
    extra.
    """
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        if not (find_spec("fastapi") and find_spec("uvicorn")):
            raise UsageError("the workbench is an extra; install gaitprint[web]")
        from gaitprint.web.server import Workbench

        workbench = Workbench(
            gallery,
            port=port,
            capture=capture,
            reference=reference,
            cohort=cohort or (),
            passphrase=passphrase_for(gallery, encrypt=encrypt),
            reference_passphrase=passphrase_for(reference) if reference else None,
        )
    # Closing the terminal must delete the uploads too (SIGBREAK, on Windows). Under nohup the signal stays ignored.
    for name in ("SIGHUP", "SIGTERM", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: workbench.stop())
    print(workbench.address, flush=True)
    typer.echo("Open that address in a browser, and keep it to yourself. Ctrl-C stops, and deletes uploads.", err=True)
    with suppress(KeyboardInterrupt):
        workbench.run()
