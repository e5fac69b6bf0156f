"""`gaitprint describe`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import datasets, options
from gaitprint.cli.display import print_json, session, unusable
from gaitprint.cli.reading import reads_footage
from gaitprint.core.errors import InputError

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions


def register(app: typer.Typer) -> None:
    app.command()(describe)


@reads_footage(without="corrections")
def describe(
    walk: Annotated[str, typer.Argument(metavar="WALK", help="A video, or a folder or archive of frames.")],
    gallery: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also say how unusual the walker is among this gallery's people."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Draw seven ellipses fitted to the body, and how they move.")
    ] = None,
    report: datasets.Report = None,
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Measure cadence, stride, posture and build.

    Each trait comes with its uncertainty, or is left out with the reason. Stature, stride and speed in metres need
    --camera or --rig.
    """
    from gaitprint.api import describe as api
    from gaitprint.cli.passphrase import passphrase_for
    from gaitprint.motion.traits import Profile
    from gaitprint.reports.description import traits_tables

    with session():
        passphrase = passphrase_for(gallery) if gallery else None
        try:
            found = api.describe(
                walk, options=reading, gallery=gallery, passphrase=passphrase, plot=plot, report=report
            )
        except InputError as error:
            unusable(error, as_json, walk)
            raise typer.Exit(1) from None
        if as_json:
            among = {"distinctiveness": asdict(found.distinctiveness)} if found.distinctiveness else {}
            doubts = {"uncertainty": asdict(found.uncertainty), "left_out": found.left_out}
            print_json({"walk": walk, "passes": len(found.passes), **asdict(found.traits), **doubts, **among})
        else:
            profile = Profile(found.traits, found.uncertainty, found.left_out)
            datasets.print_tables(traits_tables(walk, profile, found.distinctiveness), markdown=False)
