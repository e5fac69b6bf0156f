"""Warnings about one input, which are logged and also kept with the result that they concern."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

Kind = Literal["footage", "rig", "pass-left-out", "conditions", "calibration", "stature", "cohort"]

_kept: ContextVar[list["Notice"] | None] = ContextVar("notices", default=None)


@dataclass(frozen=True)
class Notice:
    """A warning that is kept with the result that it concerns.

    Attributes
    ----------
    kind : str
        For programs to tell warnings apart, such as "footage", "pass-left-out", "conditions" or "calibration".
    source : str
        The file that it is about.
    text : str
        What is amiss.
    """

    kind: Kind
    source: str
    text: str

    def about(self, walk: str) -> str:
        """Word the warning for a reader who has one walk before them.

        Parameters
        ----------
        walk : str
            That walk's name.

        Returns
        -------
        str
            The text. If it is about another file, such as one camera's, that is named first.
        """
        return self.text if self.source == walk else f"{PurePath(self.source).name}: {self.text}"


class HeldNotices(list[Notice]):
    """A list for `keeping_notices` whose warnings are not shown yet, as the work may be done again in another way."""

    def release(self) -> None:
        for notice in self:
            warn(notice.kind, notice.source, notice.text)


def warn(kind: Kind, source: str | os.PathLike[str], text: str) -> None:
    """Log a warning, and add it to the list of the enclosing `keeping_notices`."""
    notice, kept = Notice(kind, os.fspath(source), text), _kept.get()
    if not isinstance(kept, HeldNotices):
        logging.getLogger("gaitprint").warning("%s: %s", notice.source, text)
    if kept is not None and notice not in kept:
        kept.append(notice)


def kept_notices() -> list[Notice] | None:
    """The list that is being filled, for handing on to another thread."""
    return _kept.get()


@contextmanager
def keeping_notices(kept: list[Notice] | None = None) -> Iterator[list[Notice]]:
    """A list, new unless `kept` is given, that gets each `warn` of this block and of its parallel jobs."""
    kept = [] if kept is None else kept
    token = _kept.set(kept)
    try:
        yield kept
    finally:
        _kept.reset(token)
