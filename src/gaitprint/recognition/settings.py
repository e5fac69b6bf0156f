"""What a result was asked for with."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gaitprint.core.errors import UsageError
from gaitprint.core.reading import ReadOptions
from gaitprint.intake.sources import PathLike, Source
from gaitprint.matching.matcher import Matcher

FALSE_ALARM_RATE = 0.01


@dataclass(frozen=True)
class Settings:
    """The arguments of `identify`, `verify` or `compare`, which every result carries.

    Attributes
    ----------
    gallery : path or None
        None where the known walks were given as footage.
    options : ReadOptions
        How the clip and the cohort are read.
    method : str or Matcher
        How walks are compared.
    reference : path or None
        The gallery of "another person". None stands for the others in `gallery`.
    cohort : list of Source
        Other people who were filmed by the clip's camera.
    top : int
        How many candidates are listed.
    false_alarm_rate : float
        The share of strangers that may be called a match.
    passphrase, reference_passphrase : str or None
        Those of encrypted galleries. They are left out when the settings are printed.
    """

    gallery: PathLike | None
    options: ReadOptions = field(default_factory=ReadOptions)
    method: str | Matcher = "auto"
    reference: PathLike | None = None
    cohort: Sequence[Source] = ()
    top: int = 5
    false_alarm_rate: float = FALSE_ALARM_RATE
    passphrase: str | None = field(default=None, repr=False)
    reference_passphrase: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.top < 1:
            raise UsageError(f"top must be at least 1, not {self.top}")
        if not 0 < self.false_alarm_rate < 1:
            raise UsageError(f"the false-alarm rate is a fraction, such as 0.01 for 1%, not {self.false_alarm_rate}")
        if isinstance(self.cohort, str) or not isinstance(self.cohort, Sequence):
            raise UsageError("a cohort is a list of walks, or of walks.csv files")
