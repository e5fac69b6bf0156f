"""Similarity counts only as far as other people, recorded under the same conditions, would not show it.

Conditions that have a measure (view, size, frame rate, segmenter) say who is a fair comparison. All others, named or
not, show as a way in which both walks differ from the other people's.
"""

from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Flags, Floats
from gaitprint.motion.network import REGIONS
from gaitprint.recognition.conditions import Conditions, usual
from gaitprint.recognition.model import MODEL

MEASURED = ("view", "size", "frame rate", "segmenter")
# Galleries of format 1 don't say which of these made a walk.
_UNRECORDED_SEGMENTERS = (b"", b"masks", b"background", b"mixture", b"normalised-colour")
# What a sample's own directions of variation leave, as a share of a person's squared distance from the mean.
_RIDGE = 0.3
_LEAST_RIDGE = 1.0  # In squared cells. Copies of one walk have no spread, but masks always have some noise.
_FREE_MEAN_RIDGES = 1e4  # A constant term so far above the ridge has the mean fitted anew without each person.
_LEAST_ORDINARY_RIDGES = 0.1  # Among people who are all alike, an ordinary distance is still this much.
# People who are so many times further (squared) from the middle than is usual have conditions of their own.
_OUTLIER = 2.5
_NAMED_REGION_SHARE = 0.3  # One of the eight regions is named if it has this much of the atypicality.
# Real people's outlines differ in length by at least this share.
_LEAST_OUTLINE_SPREAD = 0.07
_TURNS_COMPARED = 7  # Of a clip that turns: at most 15 degrees apart.
_LEAST_LENGTH = 0.01  # Added to outlines and widths, so that an empty region has a ratio.


def gaps(clip: Conditions, passes: Conditions, view_deg: Floats) -> Floats:
    """(passes, MEASURED): how far each is from the clip, which is seen from `view_deg`; 1 is the tolerance."""
    view = np.linalg.norm(view_gaps_deg(clip, passes, view_deg) * (1, MODEL.elevation_weight), axis=1)
    size, rate = (
        np.abs(np.log(np.minimum(passes[name], ample) / np.minimum(usual(clip[name]), ample))) / np.log(tolerance)
        for name, ample, tolerance in (
            ("height_px", MODEL.ample_height_px, MODEL.size_tolerance),
            ("fps", MODEL.ample_fps, MODEL.rate_tolerance),
        )
    )
    own, theirs = clip.segmenter[0], passes.segmenter
    may_be_same = ((theirs == b"") | (own == b"")) & np.isin(theirs, _UNRECORDED_SEGMENTERS)
    same = (theirs == own) | (may_be_same & (own in _UNRECORDED_SEGMENTERS))
    return np.column_stack([view / MODEL.view_tolerance_deg, size, rate, np.where(same, 0, 2)])


def view_gaps_deg(clip: Conditions, passes: Conditions, view_deg: Floats) -> Floats:
    """(passes, 2): in turn and in elevation. Each turn that the clip shows counts from the nearest that a pass does."""
    apart, sweep_deg = np.abs(passes.view_deg - view_deg), usual(clip.sweep_deg)
    turns_apart = np.abs(apart[:, :1] + sweep_deg * np.linspace(-1, 1, _TURNS_COMPARED if sweep_deg else 1))
    apart[:, 0] = np.maximum(turns_apart - passes.sweep_deg[:, None], 0).mean(axis=1)
    return np.asarray(apart)


def too_far(pass_gaps: Floats, own_gaps: Floats) -> Flags:
    """(passes, MEASURED): where a pass is much further from the clip than the named person's. Unknowns are not."""
    return np.asarray(pass_gaps - own_gaps > 1)


@dataclass(frozen=True)
class Atypicality:
    """In units of an ordinary person's squared distance from the other people's mean appearance.

    Attributes
    ----------
    shared : float
        By how much the known walk is further out than that, as far as the clip lies the same way.
    clip : float
        The clip's own squared distance.
    where : str
        The part of the body that shows most of `shared`, or "whole body".
    """

    shared: float = 0.0
    clip: float = 0.0
    where: str = ""


def atypicality(clip: Conditions, known: Conditions, others: Conditions) -> Atypicality:
    """How unusual a clip's passes and one known pass are among `others`, which has a pass of each person."""
    look = _of_appearance(clip.appearance.mean(axis=0), known.appearance[0], others.appearance)
    lengths = [np.log(one.outline + _LEAST_LENGTH) for one in (clip, known, others)]
    own, theirs = (lengths[n].mean() - np.median(lengths[2]) for n in (0, 1))
    variance = max(lengths[2].var(ddof=1), _LEAST_OUTLINE_SPREAD**2)
    rough = MODEL.outline_weight * float(max(min(own * theirs / variance, theirs**2 / variance - 1), 0))
    return Atypicality(look.shared + rough, look.clip, look.where if look.shared >= rough else "the masks' quality")


def _of_appearance(clip: Floats, known: Floats, others: Floats) -> Atypicality:
    """Atypicality by Mahalanobis distance: ways in which the others differ among themselves count for little."""
    rows = others.reshape(len(others), -1).astype(float)
    squares = np.square(rows - np.median(rows, axis=0)).sum(axis=1)
    rows = rows[squares <= _OUTLIER * np.median(squares)]
    pair, rows = np.reshape([clip, known], (2, -1)) - rows.mean(axis=0), rows - rows.mean(axis=0)
    products = rows @ rows.T
    products += (ridge := max(_RIDGE * products.trace() / len(rows), _LEAST_RIDGE)) * np.eye(len(rows))
    unexplained = pair - np.linalg.solve(products, rows @ pair.T).T @ rows
    from_the_rest = 1 / np.linalg.inv(products + _FREE_MEAN_RIDGES * ridge).diagonal()
    ordinary = max(np.median(from_the_rest) - ridge, _LEAST_ORDINARY_RIDGES * ridge)
    (own, both), (_, theirs) = pair @ unexplained.T / ordinary
    parts = (unexplained[0] * unexplained[1]).reshape(len(clip), len(REGIONS), -1).sum(axis=(0, 2))
    where = REGIONS[parts.argmax()] if parts.max() > _NAMED_REGION_SHARE * parts.sum() else "whole body"
    return Atypicality(float(max(min(both, theirs - 1), 0)), float(own), where)


def bulge(known: Conditions, others: Conditions) -> tuple[float, str]:
    """The region below the head in which a pass is widest beside the others', and how much more than elsewhere."""
    own, theirs = (
        one.profile[:, 0].astype(float).reshape(len(one), len(REGIONS), -1).mean(axis=2) for one in (known, others)
    )
    ratios = (own[0] + _LEAST_LENGTH) / (np.median(theirs, axis=0) + _LEAST_LENGTH)
    # Hair alone makes one head a third deeper than another.
    widest = 1 + int(ratios[1:].argmax())
    return float(ratios[widest] / np.median(ratios)), REGIONS[widest]
