"""`gaitprint compare`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, print_table, session, unusable
from gaitprint.cli.reading import reads_footage
from gaitprint.cli.support import print_verification, verification_record
from gaitprint.core.errors import InputError

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions
    from gaitprint.recognition.two_clips import ClipComparison


def register(app: typer.Typer) -> None:
    app.command()(compare)


@reads_footage()
def compare(
    known: Annotated[str, typer.Argument(metavar="KNOWN", help="The known person's WALK.")],
    questioned: Annotated[str, typer.Argument(metavar="QUESTIONED", help="The WALK in question.")],
    reference: Annotated[
        Path | None,
        typer.Option(
            metavar="GALLERY", help="A gallery of other people who could have been the walker, filmed as KNOWN was."
        ),
    ] = None,
    cohort: options.Cohort = None,
    report: options.CaseReport = None,
    method: options.Method = "auto",
    known_track: Annotated[int | None, typer.Option(metavar="N", min=1, help="Use only this pass in KNOWN.")] = None,
    known_start: Annotated[float | None, typer.Option(metavar="SECONDS", help="Skip KNOWN before this time.")] = None,
    known_end: Annotated[float | None, typer.Option(metavar="SECONDS", help="Skip KNOWN after this time.")] = None,
    known_fps: Annotated[
        float | None, typer.Option(metavar="N", help="KNOWN's frame rate, if it is not that of --fps.")
    ] = None,
    known_rig: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The calibration of the rig that filmed KNOWN alone.")
    ] = None,
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Compare two clips, with no gallery.

    It shows how alike the two walks are and how their filming differs. A likelihood ratio needs ten other people as
    well, from --cohort or --reference.

    --fps, --segmenter, --masks, --rig and --dissent hold for both clips. The other options for reading footage hold for
    QUESTIONED alone; KNOWN has the --known options.
    """
    from gaitprint.api import compare as api
    from gaitprint.cli.passphrase import passphrase_for
    from gaitprint.formats.cameras import read_rig_on_floor
    from gaitprint.reports.files import require_replaceable

    with session():
        known_options = replace(
            api.shared_options(reading),
            track=known_track,
            start_s=known_start,
            end_s=known_end,
            fps=reading.fps if known_fps is None else known_fps,
            rig=read_rig_on_floor(known_rig) if known_rig else reading.rig,
        )
        try:
            if report:
                require_replaceable(report)
            result = api.compare(
                known,
                questioned,
                reference=reference,
                cohort=cohort or (),
                method=method,
                options=reading,
                known_options=known_options,
                reference_passphrase=passphrase_for(reference) if reference else None,
            )
        except InputError as error:
            unusable(error, as_json)
            raise typer.Exit(1) from None
        if as_json:
            print_json(_record(result))
        else:
            _show(result)
        if report:
            api.write_comparison_report(report, result)


def _record(result: "ClipComparison") -> dict[str, object]:
    ratio = verification_record(result.verification) if result.verification else {"no_ratio": result.no_ratio}
    return {
        "known": result.known,
        "questioned": result.questioned,
        "method": result.method,
        **ratio,
        "regions": {name: asdict(region) for name, region in result.regions.items()},
        "conditions": {name: {"known": one, "questioned": other} for name, (one, other) in result.conditions.items()},
        "differences": result.differences,
        "to_film": result.to_film,
        "warnings": result.warnings,
    }


def _show(result: "ClipComparison") -> None:
    print(f"known:      {result.known}\nquestioned: {result.questioned}\n")
    conditions = [(name, *pair, "yes" * (name in result.differences)) for name, pair in result.conditions.items()]
    print_table(["condition", "known", "questioned", "differs"], conditions)
    regions = [(name, f"{one.likeness:.0%}", f"{one.within_walks:.0%}") for name, one in result.regions.items()]
    print_table(
        ["region", "likeness", "within a walk"], regions, "\nOverlap of the average steps; no evidence by itself"
    )
    print()
    if result.verification:
        print_verification(result.verification)
    else:
        print(f"No likelihood ratio: {result.no_ratio}.")
    if result.to_film:
        print("\nWhat to film:", *result.to_film, sep="\n  - ")
