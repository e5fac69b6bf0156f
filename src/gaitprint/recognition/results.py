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

    Attributes:
        support: Of the best candidate or the named person in the longest pass, where the method can give it.
        notices: What was amiss with this footage, each with its kind. `warnings` has their texts.
    """

    walk: str
    method: str
    settings: Settings = field(repr=False)
    notices: Sequence[Notice]
    support: Support | None = field(repr=False)
    comparison: Comparison = field(repr=False)

    @property
    def passes(self) -> Sequence[AnyWalk]:
        return self.comparison.passes

    @property
    def warnings(self) -> list[str]:
        return [notice.about(self.walk) for notice in self.notices]


@dataclass(frozen=True)
class Candidate:
    """A higher score is more alike. Scores compare within one method and one gallery only."""

    name: str
    score: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Identification(Result):
    """The candidates for one pass, or for one person's pooled passes, best first."""

    decision: Decision
    candidates: list[Candidate]


@dataclass(frozen=True)
class Reference:
    """The population of "another person", and the method's errors on `trials` of known people's held-out walks.

    The rates are fractions, and None without trials. `sha256` is of the list of its passes.
    """

    description: str
    people: int
    trials: int
    rank1_error: float | None
    equal_error_rate: float | None
    sha256: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Verification(Result):
    """How much likelier the walk is if `same_person` holds than if `another_person` does; no probability of either.

    Attributes:
        interval: 95%, of `log10_lr`, from resampling the reference's people.
        bounds: The least and the most that a reference of this size can support under these conditions.
        lead: The normalised score: how many standard deviations `score` lies above the scores of `lead_over`, times
            `share_kept`.
        lead_over: The people against whom it was normalised: of the reference, the cohort and the others in the
            person's own gallery, those who give the lowest value.
        share_kept: Under 1 where both walks are unusual in the same way, which a shared condition could cause,
            or where the camera was estimated.
        limits: Where this case lies outside what was validated.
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
