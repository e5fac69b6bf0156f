"""From scores to a likelihood ratio. The model is explained in docs/evidence.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.recognition.model import MODEL

_SHARES = 8
_STRENGTHS = (
    (0.3, ""),
    (1, "weak"),
    (2, "moderate"),
    (3, "moderately strong"),
    (4, "strong"),
    (math.inf, "very strong"),
)


@dataclass(frozen=True)
class Spread:
    """The usual standard deviation among a stranger's scores, and how far it is relied on.

    `share` is its part in the variance; the rest is the clip's own.
    """

    deviation: float
    share: float = MODEL.pooled_share
    freedom: int = MODEL.decision_freedom

    @classmethod
    def of(cls, rows: Sequence[Floats], *, rendered: bool = False) -> Self | None:
        """From some walks' scores for other people, which may have been `rendered` through the clip's camera."""
        if not (rows := [row[np.isfinite(row)] for row in rows if np.isfinite(row).sum() > 1]):
            return None
        deviation = math.sqrt(np.mean([row.var(ddof=1) for row in rows]))
        return cls(deviation, 1, sum(len(row) - 1 for row in rows)) if rendered else cls(deviation)


def normalised_score(score: Floats | float, reference_scores: Floats, usual_deviation: float = 0) -> Floats:
    """By how many standard deviations `score` lies above the probe's scores (..., people) for other people.

    A clip that is unlike everyone has close scores, which would magnify any margin. Their spread is then pooled with
    the `usual_deviation`.
    """
    variance = reference_scores.var(axis=-1, ddof=1)
    spread = np.sqrt(np.maximum(np.maximum(variance, (variance + usual_deviation**2) / 2), 1e-18))
    return np.asarray((score - reference_scores.mean(axis=-1)) / spread)


def normalised_among(scores: Floats) -> Floats:
    """The `normalised_score` of each of a probe's scores over all its others."""
    centred, others = scores - scores.mean(), len(scores) - 1
    gaps = centred * len(scores) / others
    return np.asarray(gaps / np.sqrt(np.maximum((centred @ centred - centred * gaps) / (others - 1), 1e-18)))


def log10_bounds(people: int) -> tuple[float, float]:
    """The most that so many people can show: one in all of them against, and one in all their pairs in favour."""
    return -math.log10(people + 1), math.log10(people * (people - 1) / 2)


def log10_lr(normalised: Floats, people: int, genuine_scores: Floats, same_view: bool = False) -> Floats:
    """How much likelier each of `normalised` is for the walker than for another person, bounded by `log10_bounds`.

    Parameters
    ----------
    normalised : Floats
        (n,), each over a reference of `people`.
    genuine_scores : Floats
        (trials,): the normalised scores with which the reference's people were recognised.
    same_view : bool
        Whether the trials were seen as the clip was.
    """
    if not len(genuine_scores):
        genuine_scores, same_view = np.array(MODEL.assumed_genuine), False
    # Outside this range the models' tails would decide, and more alike could come out as less likely.
    normalised = np.clip(normalised, -1, max(genuine_scores.clip(*MODEL.genuine_range).mean(), 2))
    same, other = densities(normalised, people, genuine_scores, same_view)
    return np.asarray(np.clip(np.log10(same / other + 1e-300), *log10_bounds(people)))


def densities(
    normalised: Floats, people: int, genuine_scores: Floats, same_view: bool = False
) -> tuple[Floats, Floats]:
    """The two sides of `log10_lr`: how likely each of `normalised` is for the named person, and for another."""
    shares = np.linspace(*(MODEL.shares_kept_in_same_view if same_view else MODEL.shares_kept), _SHARES)
    expected = genuine_scores.clip(*MODEL.genuine_range)[:, None] * shares
    gaps = (normalised[:, None, None] - expected) / MODEL.genuine_spread
    same = np.exp(-(gaps**2) / 2).mean(axis=(1, 2)) / (MODEL.genuine_spread * math.sqrt(2 * math.pi))
    freedom, scale = min(people - 1, MODEL.impostor_freedom), MODEL.impostor_spread * math.sqrt(1 + 1 / people)
    peak = math.gamma((freedom + 1) / 2) / math.gamma(freedom / 2) / math.sqrt(freedom * math.pi) / scale
    return same, peak * (1 + (normalised / scale) ** 2 / freedom) ** (-(freedom + 1) / 2)


def ratio_text(log10_ratio: float) -> str:
    """To two figures, and as a fraction under 1."""
    rounded = f"{float(f'{10 ** abs(log10_ratio):.2g}'):,.10g}"
    return rounded if log10_ratio >= 0 or rounded == "1" else f"1/{rounded}"


def in_words(log10_ratio: float) -> str:
    strength = next(word for limit, word in _STRENGTHS if abs(log10_ratio) <= limit)
    if not strength:
        return "the walk supports neither proposition over the other"
    first, second = ("the same person", "another person")[:: 1 if log10_ratio > 0 else -1]
    return f"the walk gives {strength} support for {first} rather than {second}"
