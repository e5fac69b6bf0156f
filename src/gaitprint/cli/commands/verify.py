"""`gaitprint verify`."""

from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, session, unusable
from gaitprint.cli.reading import reads_footage
from gaitprint.cli.support import print_verification, verification_record
from gaitprint.core.errors import InputError

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions


def register(app: typer.Typer) -> None:
    app.command()(verify)


@reads_footage()
def verify(
    gallery: options.GalleryFile,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The enrolled person in question.")],
    walk: Annotated[str, typer.Argument(metavar="WALK", help="A video, or a folder or archive of frames.")],
    reference: options.ReferenceFile = None,
    cohort: options.Cohort = None,
    report: options.CaseReport = None,
    method: options.Method = "auto",
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Weigh the evidence that the walker is NAME.

    The likelihood ratio says how much likelier the walk is if the walker is NAME than if it is someone else. It is not
    the probability that it is NAME. It needs ten other people: in the gallery, in --reference or in --cohort.
    """
    from gaitprint.api import verify as api
    from gaitprint.cli.passphrase import passphrase_for
    from gaitprint.reports.files import require_replaceable

    with session():
        passphrase, reference_passphrase = passphrase_for(gallery), passphrase_for(reference) if reference else None
        try:
            if report:
                require_replaceable(report)
            result = api.verify(
                gallery,
                name,
                walk,
                reference=reference,
                cohort=cohort or (),
                method=method,
                options=reading,
                passphrase=passphrase,
                reference_passphrase=reference_passphrase,
            )
        except InputError as error:
            unusable(error, as_json, walk)
            raise typer.Exit(1) from None
        if as_json:
            print_json(
                {"walk": result.walk, "name": result.name, "method": result.method, **verification_record(result)}
            )
        else:
            print(result.walk)
            print_verification(result)
        if report:
            from gaitprint.api.casework.report import write_case_report

            write_case_report(report, [result])
