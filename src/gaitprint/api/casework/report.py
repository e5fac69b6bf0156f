"""The case report of `identify` and `verify`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gaitprint.api.casework.findings import finding_of
from gaitprint.core.errors import UsageError
from gaitprint.core.progress import tracked
from gaitprint.core.reading import ReadOptions
from gaitprint.intake.sources import PathLike
from gaitprint.matching.matcher import Matcher
from gaitprint.recognition.results import Identification, Verification
from gaitprint.reports.case import case_page
from gaitprint.reports.files import require_replaceable, write_text


def write_case_report(
    path: PathLike,
    results: Sequence[Identification | Verification],
    *,
    gallery: PathLike | None = None,
    options: ReadOptions | None = None,
    method: str | Matcher | None = None,
    false_alarm_rate: float | None = None,
    reference: PathLike | None = None,
    passphrase: str | None = None,
    reference_passphrase: str | None = None,
) -> None:
    """Write results of `identify` or `verify` as one self-contained HTML page.

    Each result carries the settings that made it, which the page records and its repeat command uses. So no keyword is
    needed. One that is given replaces that setting.

    Parameters
    ----------
    path : path
        The file to write. Only its owner can read it.
    results : list of Identification or Verification
        Each gets a part of the page. A ranking gets the likelihood ratio of its first candidate, where one can be
        given.
    gallery : path, optional
        Such as a copy of the gallery that goes with the report.
    options : ReadOptions, optional
        How the footage was read.
    method : str or Matcher, optional
        The method that was used.
    false_alarm_rate : float, optional
        That of the decisions.
    reference : path, optional
        A gallery of other people who could have been the walker.
    passphrase : str, optional
        That of an encrypted gallery.
    reference_passphrase : str, optional
        That of an encrypted `reference`.

    Raises
    ------
    InputError
        If `path` can't be written, or is a file that gaitprint did not write. That file is kept.
    UsageError
        If there is no result.
    """
    if not results:
        raise UsageError("a report needs at least one result")
    require_replaceable(path)
    keywords: dict[str, Any] = {
        "gallery": gallery,
        "options": options,
        "method": method,
        "false_alarm_rate": false_alarm_rate,
        "reference": reference,
        "passphrase": passphrase,
        "reference_passphrase": reference_passphrase,
    }
    given = {name: value for name, value in keywords.items() if value is not None}
    findings = [
        finding_of(result, replace(result.settings, **given)) for result in tracked(results, "Writing the report")
    ]
    write_text(path, case_page(findings))
