"""The errors that a user can cause and mend."""

import os


class GaitprintError(Exception):
    """The base of every error that gaitprint raises on purpose."""


class UsageError(GaitprintError):
    """The request itself is wrong, such as an unknown method or options that exclude each other."""


class InputError(GaitprintError):
    """One input can't be used.

    Parameters
    ----------
    source : str or path
        The file, folder or address. Like the next two, it is kept as an attribute.
    cause : str
        Why it can't be used.
    remedy : str
        What to do about it.
    """

    def __init__(self, source: str | os.PathLike[str], cause: str, remedy: str) -> None:
        self.source, self.cause, self.remedy = os.fspath(source), cause, remedy
        super().__init__(self.source, cause, remedy)

    @property
    def reason(self) -> str:
        """The cause and the remedy, for where the source is already named."""
        return f"{self.cause}; {self.remedy}"

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


class DoubtfulEnrolmentError(InputError):
    """A walk seems to be a copy, to show several people, or not to show the named person.

    If you have looked and it is right, call `enroll` again with ``confirm=True``.

    Parameters
    ----------
    source, cause, remedy : str
        As in `InputError`.
    """
