"""What the commands that take a data set share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli.display import print_table

if TYPE_CHECKING:
    from gaitprint.core.camera import Camera, Rig
    from gaitprint.evaluation.tables import Table

Dataset = Annotated[str, typer.Argument(metavar="DATASET", help="A walks.csv, or a folder or archive of walks.")]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method", metavar="NAME[:OPTION=VALUE,...]", help="A method to measure, such as auto or gei. Repeatable."
    ),
]
ProtocolName = Annotated[
    str | None,
    typer.Option(
        "--protocol",
        metavar="NAME|FILE",
        help="How walks are split: roles, any-day, cross-day, same-day, 5-fold, a published set's name or a TOML file.",
    ),
]
Cameras = Annotated[
    str | None,
    typer.Option(
        "--camera",
        metavar="FILE[:NAME]",
        help="Calibrations, picked by the camera column; or one for all.",
    ),
]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained HTML page.")]
Plots = Annotated[Path | None, typer.Option(metavar="DIR", help="Write each plot as an SVG file.")]
Markdown = Annotated[bool, typer.Option("--markdown", help="Print the tables in Markdown.")]
UseCache = Annotated[bool, typer.Option("--cache/--no-cache", help="Keep what was measured for later runs.")]


def read_cameras(reference: str | None) -> "Rig | Camera":
    """A file's cameras, or the one that `FILE:NAME` names."""
    from gaitprint.formats.cameras import read_camera, read_rig_on_floor

    if not reference:
        return ()
    return read_rig_on_floor(reference) if Path(reference).is_file() else read_camera(reference)


def print_tables(tables: Iterable["Table"], markdown: bool) -> None:
    for number, table in enumerate(tables):
        if number:
            print()
        if markdown:
            print(table.markdown())
        else:
            print_table(table.columns, table.texts, table.title)
