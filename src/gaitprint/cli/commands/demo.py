"""`gaitprint demo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, print_table, session


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder; by default gaitprint-demo.")] = None,
    as_json: options.Json = False,
) -> None:
    """Try it all on simulated walkers.

    It films a few made-up people, enrols them, identifies new clips of them and draws a picture of the result. It needs
    no footage and no connection.
    """
    from gaitprint.api import demo as api

    print("Filming, enrolling and identifying simulated walkers ...", file=sys.stderr)
    with session():
        done = api.demo(out)
    columns = ["walk", "scene", "walker", "first_candidate"]
    rows = [[case.result.walk, case.scene, case.walker, case.result.candidates[0].name] for case in done.cases]
    if as_json:
        for row in rows:
            print_json(dict(zip(columns, row, strict=True)) | {"picture": str(done.picture)})
    else:
        print_table([column.replace("_", " ") for column in columns], rows, "Simulated walkers")
        print(f"\nThe picture is {done.picture}. The clips and galleries are beside it; try:")
        print(f"  gaitprint identify {done.folder / 'side-view.gallery'} {done.cases[0].result.walk}")
