"""Whether the best candidate stands out enough to be called a match. The model is explained in docs/evidence.md."""

import math
from typing import Literal

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.ratio import Spread
from gaitprint.recognition.score_normalisation import WithheldError, normalise_score

Decision = Literal["match", "unknown", "undecided"]

_FEWEST_TAIL_SCORES, _MOST_TAIL_SCORES = 10, 30


def decide(comparison: Comparison, false_alarm_rate: float) -> tuple[Decision, WithheldError | None]:
    """Decide whether the first candidate stands out enough to be called a match.

    Parameters
    ----------
    comparison : Comparison
        One walker's scores for everyone.
    false_alarm_rate : float
        The share of strangers that may be called a match.

    Returns
    -------
    decision : {"match", "unknown", "undecided"}
        It is undecided where too few people could be compared.
    objection : WithheldError or None
        Why no one can be called a match, if that is so.
    """
    few = np.isfinite(comparison.person_scores).sum() < MODEL.fewest_people
    try:
        normalisation = normalise_score(comparison, next(iter(comparison.ranking(1))))
    except WithheldError as objection:
        return "undecided" if few else "unknown", objection
    known, comparison = normalisation.gallery_cohort, normalisation.comparison
    if few or len(known.other_scores) < MODEL.fewest_people - 1:
        return "undecided", None
    # Rendering through the clip's camera leaves no condition for one person to share with it.
    kept = normalisation.share_kept / (1 if comparison.index.extractor.matcher.needs_camera else MODEL.impostor_spread)
    if normalisation.camera_cohort and known.normalised > 0:
        kept *= min(normalisation.camera_cohort.normalised / known.normalised, 1)
    chance = false_match_probability(known.score, known.other_scores, comparison.spread, kept)
    return "match" if chance <= false_alarm_rate else "unknown", None


def false_match_probability(
    score: float, other_scores: Floats, spread: Spread | None = None, share_kept: float = 1
) -> float:
    """That an impostor's best score stands out like this one, if `share_kept` of its normalised score counts."""
    others = np.sort(other_scores)[::-1]
    # A duplicate or a look-alike that stands out as well leaves it open who walks.
    if score - others[0] <= (spread.deviation if spread else others[1:].std(ddof=1)):
        return 1.0
    return max(_chance_by_spread(score, others, spread, share_kept), _chance_by_tail(np.append(score, others)))


def _chance_by_spread(score: float, others: Floats, spread: Spread | None, share_kept: float) -> float:
    """That the best of so many scores is this far above the others (Grubbs's test, with a pooled variance)."""
    variance, freedom = float(others.var(ddof=1)), min(len(others) - 1, MODEL.decision_freedom)
    if spread:
        # A clip whose scores lie far wider than usual is not like the walks that the spread came from.
        pooled = spread.share * spread.deviation**2 + (1 - spread.share) * variance
        variance, freedom = max(pooled, variance / 3), spread.freedom
    t = share_kept * (score - others.mean()) / math.sqrt(max(variance, 1e-18) * (1 + 1 / len(others)))
    return (len(others) + 1) * student_tail(t, freedom)


def _chance_by_tail(falling: Floats) -> float:
    """That an exponential tail through the runners-up leaves this gap above them. A small gallery shows no tail."""
    count = min(len(falling) // 4, _MOST_TAIL_SCORES)
    if count < _FEWEST_TAIL_SCORES:
        return 0.0
    spacings = -np.diff(falling[: count + 2]) * np.arange(1, count + 2)
    return float((1 + spacings[0] / max(spacings[1:].sum(), 1e-12)) ** -count)


def student_tail(t: float, freedom: int) -> float:
    """The chance that Student's t is above `t`. SciPy has it, but takes longer to import than a match takes."""
    edges = np.linspace(math.atan(t / math.sqrt(freedom)), math.pi / 2, 4001)
    area = np.sum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)) * (edges[1] - edges[0])
    return float(area * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi))
