"""`gaitprint study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import datasets, options
from gaitprint.cli.display import print_error, print_json, print_table, session
from gaitprint.cli.reading import reads_footage

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions


def _list_studies(wanted: bool) -> None:
    if wanted:
        from gaitprint.api.study import all_studies

        print_table(["study", "what it varies"], [(study.name, study.summary) for study in all_studies().values()])
        raise typer.Exit


def register(app: typer.Typer) -> None:
    app.command()(study)


@reads_footage(without="camera corrections track")
def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help="One of those that --list shows.")],
    dataset: datasets.Dataset,
    protocol: datasets.ProtocolName = None,
    method: datasets.Methods = None,
    camera: datasets.Cameras = None,
    report: datasets.Report = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tables as CSV.")] = None,
    plots: datasets.Plots = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    cache: datasets.UseCache = True,
    markdown: datasets.Markdown = False,
    as_json: options.Json = False,
    _list: Annotated[
        bool, typer.Option("--list", callback=_list_studies, is_eager=True, help="Show the studies.")
    ] = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Repeat a published experiment on a data set.

    The experiments are those of the theses of Lee (2002) and Abdulsattar (2016).
    """
    from gaitprint.api import study as api
    from gaitprint.api.workers import working_on

    with session(), working_on(workers=workers, scheduler=scheduler):
        result = api.study(
            name,
            dataset,
            methods=method or (),
            protocol=protocol,
            options=reading,
            cameras=datasets.read_cameras(camera),
            cache=cache,
            outputs=api.Outputs(report, csv, plots),
        )
        if as_json:
            for table in result.tables:
                for record in table.records():
                    print_json({"study": name, "table": table.title, **record})
        else:
            datasets.print_tables(result.tables, markdown)
        for error in result.failures:
            print_error(error)
    raise typer.Exit(1 if result.failures else 0)
