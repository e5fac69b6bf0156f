"""What `identify` and `verify` give."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gaitprint.core.notices import Notice
from gaitprint.core.walk import AnyWalk
from gaitprint.matching.support import Support
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.decision import Decision
from gaitprint.recognition.settings import Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """One walker against known people, with all that is needed to report and repeat it.

    Attributes
    ----------
    support : Support or None
        Of the best candidate or the named person in the longest pass, where the method can give it.
    notices : Sequence[Notice]
        What was amiss with this footage, each with its kind. `warnings` has their texts.
    """

    walk: str
    method: str
    settings: Settings = field(repr=False)
    notices: Sequence[Notice]
    support: Support | None = field(repr=False)
    comparison: Comparison = field(repr=False)

    @property
    def passes(self) -> Sequence[AnyWalk]:
        """The walker's passes that were compared, each a `Walk` or a `HullWalk`."""
        return self.comparison.passes

    @property
    def warnings(self) -> list[str]:
        """The texts of the ``notices``."""
        return [notice.about(self.walk) for notice in self.notices]


@dataclass(frozen=True)
class Candidate:
    """One enrolled person in a ranking.

    Attributes
    ----------
    name : str
        As they are enrolled.
    score : float
        Higher is more alike. It is no probability, and compares only within one method and one gallery.
    """

    name: str
    score: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Identification(Result):
    """The gallery's people, ranked against one pass or against one person's pooled passes.

    Attributes
    ----------
    decision : {"match", "unknown", "undecided"}
        "match" if the first candidate stands out more than a stranger's would, at the false-alarm rate. "unknown" if no
        one does, or the ranking is unreliable. "undecided" if under ten people could be compared.
    candidates : list of Candidate
        The best first.
    walk : str
        The footage, as it was named.
    method : str
        As it was asked for.
    settings : Settings
        The arguments that made this result.
    notices : list of Notice
        What was amiss with the footage or the comparison.
    support : Support or None
        For the first candidate in the longest pass, where the method can give it.
    comparison : object
        What reports are made from.
    """

    decision: Decision
    candidates: list[Candidate]


@dataclass(frozen=True)
class Reference:
    """The other people that a likelihood ratio rests on.

    Attributes
    ----------
    description : str
        Who they are, in words.
    people : int
        How many they are.
    trials : int
        How many known people's walks were held out and tried against the rest.
    rank1_error, equal_error_rate : float or None
        The method's errors in those trials, as fractions. None without trials.
    sha256 : str
        A hash of the list of their passes.
    """

    description: str
    people: int
    trials: int
    rank1_error: float | None
    equal_error_rate: float | None
    sha256: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Verification(Result):
    """A likelihood ratio: how much likelier a walk is under one proposition than under another.

    It is the probability of neither.

    Attributes
    ----------
    name : str
        The person in question.
    log10_lr : float
        The ratio's logarithm. 1 is ten times likelier if `same_person` holds, 0 is no evidence, and -1 is ten times
        likelier if `another_person` holds.
    interval : (float, float)
        Its 95% interval, from resampling the reference's people.
    bounds : (float, float)
        The least and the most `log10_lr` that a reference of this size can support under these conditions.
    in_words : str
        The same on a verbal scale.
    same_person, another_person : str
        The two propositions.
    score : float
        The person's score.
    lead : float
        The normalised score: how many standard deviations `score` lies above those of `lead_over`, times `share_kept`.
    lead_over : str
        Those people, in words. Of the reference, the cohort and the others in the person's own gallery, they are the
        ones who give the lowest value.
    share_kept : float
        Under 1 where both walks are unusual in the same way, which a shared condition could cause, or where the camera
        was estimated.
    reference : Reference
        The population of "another person".
    limits : list of str
        Where this case lies outside what was validated.
    walk : str
        The footage, as it was named.
    method : str
        As it was asked for.
    settings : Settings
        The arguments that made this result.
    notices : list of Notice
        What was amiss with the footage or the comparison.
    support : Support or None
        For the person in the longest pass, where the method can give it.
    comparison : object
        What reports are made from.
    """

    name: str
    log10_lr: float
    interval: tuple[float, float]
    bounds: tuple[float, float]
    in_words: str
    same_person: str
    another_person: str
    score: float
    lead: float
    lead_over: str
    share_kept: float
    reference: Reference
    limits: list[str]
