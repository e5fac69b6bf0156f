"""A case's history in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaitprint.api.casework.cases import REFUSED
from gaitprint.gallery.cases import Event
from gaitprint.recognition.ratio import ratio_text


@dataclass(frozen=True)
class Entry:
    """One thing that was done in a case.

    Attributes
    ----------
    id : int
        What `repeat_case` knows a comparison by.
    time_utc : str
        When it was done.
    action : str
        Its kind. A comparison is a "search" of the gallery, the evidence for a "name", or that for a known person's
        "clip"; one that gave no result is "refused".
    text : str
        The same in a sentence.
    """

    id: int
    time_utc: str
    action: str
    text: str


def entries(history: Sequence[Event]) -> list[Entry]:
    return [Entry(event.id, event.time_utc, event.action, _text(event)) for event in history]


def _text(event: Event) -> str:
    details = event.details
    if "text" in details:
        return str(details["text"])
    if event.action == REFUSED:
        whom = event.name or "the known clip"
        asked = "A search of the gallery" if details["asked"] == "search" else f"A comparison with {whom}"
        return f"{asked} (method {details['method']}) was refused: {whom.join(details['cause'])}."
    ratio = (
        "no likelihood ratio" if details["log10_lr"] is None else f"likelihood ratio {ratio_text(details['log10_lr'])}"
    )
    method = f"method {details['method']}"
    if event.action == "search":
        first = event.candidates[1][0] if 1 in event.candidates else "someone who has been erased"
        return f"The gallery was searched ({method}): {details['decision']}; first came {first}, with {ratio}."
    return f"Compared with {event.name or 'the known clip'} ({method}): {ratio}."
