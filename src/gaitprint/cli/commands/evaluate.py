"""`gaitprint evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gaitprint.cli import datasets, options
from gaitprint.cli.display import print_error, print_json, session
from gaitprint.cli.reading import reads_footage

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


@reads_footage(without="camera corrections track")
def evaluate(
    dataset: datasets.Dataset,
    protocol: datasets.ProtocolName = None,
    method: datasets.Methods = None,
    rank_by: Annotated[
        Literal["person", "walk"] | None,
        typer.Option(help="Rank the gallery's people or its walks; by default as the protocol says."),
    ] = None,
    evidence: Annotated[
        bool,
        typer.Option(
            "--evidence", help="Also test decisions and likelihood ratios: open-set rates, Cllr, Tippett plots."
        ),
    ] = False,
    camera: datasets.Cameras = None,
    report: datasets.Report = None,
    scores: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every score as CSV.")] = None,
    plots: datasets.Plots = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    cache: datasets.UseCache = True,
    markdown: datasets.Markdown = False,
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Measure accuracy on a data set.

    The data set's walks are split into a gallery and probes, and each probe is identified. Rank-1 is the share of
    probes whose own person comes first. EER is the error rate at which false matches and missed matches are equally
    common.
    """
    from gaitprint.api import evaluate as api
    from gaitprint.api.workers import working_on
    from gaitprint.evaluation.tables import comparison_tables, evaluation_tables, result_record

    with session(), working_on(workers=workers, scheduler=scheduler):
        evaluation = api.evaluate(
            dataset,
            methods=method or ["auto"],
            protocol=protocol,
            rank_by=rank_by,
            options=reading,
            cameras=datasets.read_cameras(camera),
            evidence=evidence,
            cache=cache,
            outputs=api.Outputs(report, scores, plots),
        )
        if as_json:
            for result in evaluation.results:
                print_json(result_record(result))
        else:
            datasets.print_tables((comparison_tables if markdown else evaluation_tables)(evaluation), markdown)
        for error, _ in evaluation.failures:
            print_error(error)
    raise typer.Exit(1 if evaluation.failures else 0)
