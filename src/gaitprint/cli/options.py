"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Yes = Annotated[bool, typer.Option("--yes", help="Don't ask first.")]
Encrypt = Annotated[bool, typer.Option("--encrypt", help="Protect a new gallery with a passphrase.")]
Method = Annotated[
    str, typer.Option(metavar="NAME[:OPTION=VALUE,...]", help="How walks are compared, such as gei or ellipse-average.")
]
GalleryFile = Annotated[Path, typer.Argument(metavar="GALLERY", help="The gallery file.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The person, as `list` shows them.")]
WalkId = Annotated[
    int | None, typer.Option("--walk", metavar="ID", help="Only this walk; `list GALLERY NAME` shows the ids.")
]
CaseReport = Annotated[Path | None, typer.Option("--report", metavar="FILE", help="Write a case report as HTML.")]
Overlay = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Draw the candidates' 3D walks over the walker, as a picture and a video."),
]
ReferenceFile = Annotated[
    Path | None,
    typer.Option(
        "--reference",
        metavar="GALLERY",
        help="A gallery of other people who could have been the walker; by default the rest of GALLERY.",
    ),
]
Cohort = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="Other people filmed by the clip's camera: a WALK or a walks.csv. Repeatable."),
]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, help="How many cores to use; by default all.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
