"""`gaitprint case`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import confirm_erasure, print_json, print_table, session
from gaitprint.core.errors import UsageError

if TYPE_CHECKING:
    from gaitprint.api.casework.outcome import CaseOutcome


def register(app: typer.Typer) -> None:
    app.command()(case)


def case(
    gallery: options.GalleryFile,
    case_id: Annotated[int | None, typer.Argument(metavar="ID", help="The case; without it, all are listed.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Show what was done, and compute nothing.")] = False,
    entry: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat this earlier comparison, as --history numbers it.")
    ] = None,
    reference: options.ReferenceFile = None,
    cohort: options.Cohort = None,
    report: options.CaseReport = None,
    delete: Annotated[bool, typer.Option("--delete", help="Erase the case and its history.")] = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """List, repeat or erase the workbench's cases.

    With an ID, the case's latest comparison is computed again from what the gallery keeps. No footage is needed.
    """
    from gaitprint.api.casework import stored_cases
    from gaitprint.cli.passphrase import passphrase_for
    from gaitprint.reports.files import require_replaceable, write_text

    with session():
        tasks = sum([history, delete, bool(entry is not None or reference or cohort or report)])
        if tasks > (case_id is not None):
            raise UsageError("give a case's ID, and then either --history, --delete or the options of a comparison")
        passphrase = passphrase_for(gallery)
        if case_id is None:
            _list(list(map(asdict, stored_cases.list_cases(gallery, passphrase=passphrase))), as_json)
        elif history:
            _list(list(map(asdict, stored_cases.case_history(gallery, case_id, passphrase=passphrase))), as_json)
        elif delete:
            if not yes:
                confirm_erasure(f"case {case_id}")
            stored_cases.delete_case(gallery, case_id, passphrase=passphrase)
            _list([{"deleted": case_id}], as_json)
        else:
            if report:
                require_replaceable(report)
            outcome = stored_cases.repeat_case(
                gallery,
                case_id,
                entry=entry,
                reference=reference,
                cohort=cohort or (),
                passphrase=passphrase,
                reference_passphrase=passphrase_for(reference) if reference else None,
            )
            _show(outcome, as_json)
            if report:
                write_text(report, outcome.report())


def _list(records: list[dict[str, object]], as_json: bool) -> None:
    if as_json:
        for record in records:
            print_json(record)
    elif records:
        print_table([key.replace("_utc", " (UTC)") for key in records[0]], [list(one.values()) for one in records])
    else:
        print("There are no cases. The workbench makes them: `gaitprint serve`.")


def _show(outcome: "CaseOutcome", as_json: bool) -> None:
    from gaitprint.api.casework.history import entries

    case, finding, weight = outcome.case, outcome.finding, outcome.weight
    assert case.comparison
    scores = finding.scores.items() if finding else ()
    if as_json:
        record = {"id": case.id, "title": case.title, "entry": case.comparison.id, "action": case.comparison.action}
        record |= {"decision": finding and finding.decision, "log10_lr": weight and weight.log10_lr}
        record |= {"candidates": [{"name": name, "score": score} for name, score in scores]}
        print_json(record | {"warnings": [*outcome.warnings, *outcome.cautions]})
        return
    if finding:
        print_table(["candidate", "score"], [(name, f"{score:.3f}") for name, score in scores], case.title)
    print(entries([case.comparison])[0].text)
    limits = [
        *outcome.cautions,
        *outcome.warnings,
        finding.search_note if finding else "",
        *(weight.limits if weight else ()),
    ]
    print(f"in words: {weight.in_words}" if weight else f"No likelihood ratio: {outcome.no_weight}")
    print("\nLimits:", *filter(None, limits), sep="\n  - ")
