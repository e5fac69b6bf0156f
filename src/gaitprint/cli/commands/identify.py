"""`gaitprint identify`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, print_table, session, unusable
from gaitprint.cli.reading import reads_footage
from gaitprint.cli.support import print_support, support_record
from gaitprint.core.errors import InputError, UsageError

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions
    from gaitprint.recognition.results import Identification

_MEANINGS = {
    "match": "the first candidate stands out",
    "unknown": "no one candidate stands out",
    "undecided": "too few people are enrolled to tell a match from a stranger",
}


def register(app: typer.Typer) -> None:
    app.command()(identify)


@reads_footage()
def identify(
    gallery: options.GalleryFile,
    walks: Annotated[list[str], typer.Argument(metavar="WALK", help="Videos, or folders or archives of frames.")],
    method: options.Method = "auto",
    one_person: Annotated[
        bool, typer.Option("--one-person", help="Take everyone in a WALK for one person, and give one result.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", help="Print each pass as it ends; a WALK may be a stream's address.")
    ] = False,
    cohort: options.Cohort = None,
    report: options.CaseReport = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many candidates to show.")] = 5,
    false_alarm_rate: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of strangers that may be called a match.")
    ] = 0.01,
    overlay: options.Overlay = None,
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Rank the enrolled people against new footage.

    Each pass of a person through the view gets a list of candidates and a decision: match, unknown (no one stands out)
    or undecided (under ten people are enrolled). A higher score is more alike; it is no probability.
    """
    from gaitprint.api.identify import Identifier
    from gaitprint.cli.passphrase import passphrase_for

    failed, reported = False, []
    with session():
        if follow and (one_person or report or len(walks) > 1):
            raise UsageError("--follow takes one WALK, and neither --one-person nor --report")
        if report:
            from gaitprint.reports.files import require_replaceable

            require_replaceable(report)
        passphrase = passphrase_for(gallery)
        identifier = Identifier(
            gallery,
            method=method,
            options=reading,
            cohort=cohort or (),
            top=top,
            false_alarm_rate=false_alarm_rate,
            passphrase=passphrase,
        )
        for result in identifier.follow(walks[0]) if follow else identifier.identify_all(walks, one_person=one_person):
            if isinstance(result, InputError):
                failed = True
                unusable(result, as_json)
                continue
            if as_json:
                print_json(_record(result))
            else:
                _show(result)
            if overlay:
                identifier.write_overlays(result, overlay)
            if report:
                reported.append(result)
        if report and reported:
            from gaitprint.api.casework.report import write_case_report

            write_case_report(report, reported)
    raise typer.Exit(int(failed))


def _record(result: "Identification") -> dict[str, object]:
    record: dict[str, object] = {
        "walk": result.walk,
        "method": result.method,
        "decision": result.decision,
        "candidates": [asdict(candidate) for candidate in result.candidates],
        "passes": [
            {
                "track": walk.origin.track,
                "frames": len(walk),
                "start_s" if walk.timed else "start_frame": float(walk.times[0]),
                "end_s" if walk.timed else "end_frame": float(walk.times[-1]),
            }
            for walk in result.passes
        ],
    }
    return record | {"warnings": result.warnings} | support_record(result.support)


def _show(result: "Identification") -> None:
    first, last = result.passes[0], result.passes[-1]
    which = f"track {first.origin.track}" if first is last else f"{len(result.passes)} passes"
    when = ("{:.1f} to {:.1f} s" if first.timed else "frames {:.0f} to {:.0f}").format(first.times[0], last.times[-1])
    rows = [(rank, candidate.name, f"{candidate.score:.3f}") for rank, candidate in enumerate(result.candidates, 1)]
    print_table(["rank", "candidate", "score"], rows, f"{result.walk} ({which}, {when})")
    print(f"{result.decision}: {_MEANINGS[result.decision]}")
    print_support(result.support)
    print(flush=True)
