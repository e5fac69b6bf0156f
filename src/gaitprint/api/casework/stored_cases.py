"""The cases in a gallery, without the workbench."""

import logging
from collections.abc import Sequence

from gaitprint.api.casework.cases import Case
from gaitprint.api.casework.history import Entry, entries
from gaitprint.api.casework.outcome import CaseOutcome, examine, question_of
from gaitprint.gallery import cases as rows
from gaitprint.gallery.cases import CaseSummary
from gaitprint.gallery.store import open_gallery
from gaitprint.intake.sources import PathLike
from gaitprint.recognition.settings import Settings

log = logging.getLogger(__name__)


def list_cases(gallery: PathLike, *, passphrase: str | None = None) -> list[CaseSummary]:
    """List the cases that the workbench has kept in a gallery.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    list of CaseSummary
        The newest first.

    Raises
    ------
    InputError
        If the gallery can't be read.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        return rows.summaries(store.database)


def case_history(gallery: PathLike, case_id: int, *, passphrase: str | None = None) -> list[Entry]:
    """List all that was done in a case.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    case_id : int
        As in `list_cases`.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    list of Entry
        The oldest first.

    Raises
    ------
    InputError
        If there is no such case.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        rows.description(store.database, case_id)
        return entries(rows.history(store.database, case_id))


def repeat_case(
    gallery: PathLike,
    case_id: int,
    *,
    entry: int | None = None,
    reference: PathLike | None = None,
    cohort: Sequence[PathLike] = (),
    passphrase: str | None = None,
    reference_passphrase: str | None = None,
) -> CaseOutcome:
    """Compute a case's latest comparison again, from what the gallery keeps.

    No footage is needed. If the result or what it rests on has changed, there is a warning, and the new result is added
    to the history.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    case_id : int
        As in `list_cases`.
    entry : int, optional
        An earlier comparison, by its id in `case_history`.
    reference : path, optional
        The reference gallery that the workbench was started with.
    cohort : list of path, optional
        The cohort that it was started with.
    passphrase : str, optional
        That of an encrypted gallery.
    reference_passphrase : str, optional
        That of an encrypted `reference`.

    Returns
    -------
    CaseOutcome
        The result, which can write its report.

    Raises
    ------
    InputError
        If there is no such case or comparison, or it can no longer be made.
    UsageError
        If the case has changed since it was last compared, and no `entry` is given.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        case = Case.load(store, case_id, entry)
    settings = Settings(
        gallery, reference=reference, cohort=cohort, passphrase=passphrase, reference_passphrase=reference_passphrase
    )
    outcome = examine(case, question_of(case), settings)
    if case.comparison and outcome.case.version != case.version:
        earlier = entries([case.comparison])[0].text
        log.warning("the gallery, reference, cohort or release has changed since this was recorded: %s", earlier)
    return outcome


def delete_case(gallery: PathLike, case_id: int, *, passphrase: str | None = None) -> None:
    """Erase a case, with its passes and its history.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    case_id : int
        As in `list_cases`.
    passphrase : str, optional
        That of an encrypted gallery.

    Raises
    ------
    InputError
        If there is no such case.
    """
    with open_gallery(gallery, passphrase=passphrase) as store, store.database.transaction():
        rows.description(store.database, case_id)
        rows.erase_case(store, case_id)
