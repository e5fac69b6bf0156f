"""Legs that are hidden, as by a kerb or a wall: how much is lost, and the same loss for other walks."""

from dataclasses import replace

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.runs import Silhouettes
from gaitprint.core.walk import Walk
from gaitprint.recognition.conditions import ROWS, Conditions
from gaitprint.recognition.model import MODEL

_SHARES = np.arange(0, 0.5, MODEL.hidden_step).round(3)
_MOST_WHOLE_PASSES, _NEAREST = 128, 3
_SMOOTHED_FRAMES = 12
# People's own proportions differ by this share of the height.
_LEAST_SHARE = 0.05
_LEAST_WIDTH = 0.05  # Added to each row, as a share of the mean one, so that nearly empty rows count for little.
# (shares, ROWS, ROWS): each stretches what is left of a profile to the full height.
_ROW_PLACES = np.arange(ROWS) + 0.5
_STRETCHES = np.maximum(1 - np.abs(np.maximum(np.outer(1 - _SHARES, _ROW_PLACES), 0.5)[..., None] - _ROW_PLACES), 0)


class WholeBodies:
    """Of some passes, those whose legs are in view, under every loss."""

    def __init__(self, passes: Conditions) -> None:
        whole = np.flatnonzero(~passes.legs_hidden)
        profiles = passes.profile[whole[:: 1 + len(whole) // _MOST_WHOLE_PASSES]].astype(np.float32)
        self._profiles = _shape(profiles @ _STRETCHES.mT[:, None].astype(np.float32))

    def hidden_share(self, passes: Conditions) -> float:
        """The share of the height that is missing from one person's `passes`.

        It is the loss under which the most alike of these bodies have the same neck, hips and swing of the legs.
        """
        if not (self._profiles.size and mostly_hidden(passes)):
            return 0.0
        seen = _shape(np.median(passes.profile.astype(np.float32), axis=0))
        misfits = np.sort(np.abs(self._profiles - seen).mean(axis=(2, 3)), axis=1)[:, :_NEAREST].mean(axis=1)
        share = float(_SHARES[misfits.argmin()])
        return share if share > _LEAST_SHARE else 0.0


def mostly_hidden(passes: Conditions) -> bool:
    return bool(2 * passes.legs_hidden.sum() >= len(passes))


def with_legs_hidden(walk: Walk, share: float) -> Walk:
    """As behind a wall that covers this share of the height."""
    _, top, _, bottom = walk.silhouettes.boxes.T.astype(float)
    edges = np.maximum(_smoothed(bottom - share * (bottom - top)) - 0.5, top + 1)
    frames = map(walk.silhouettes.frame, range(len(walk)))
    kept = [runs[runs[:, 0] < edge] for runs, edge in zip(frames, edges, strict=True)]
    return replace(walk, silhouettes=Silhouettes.from_runs(kept))


def _shape(profiles: Floats) -> Floats:
    """A factor that is common to all rows is one of stride or view, and is taken out."""
    logarithms = np.log(profiles + _LEAST_WIDTH * profiles.mean(axis=-1, keepdims=True) + 1e-6)[..., 1:-1]
    return np.asarray(logarithms - logarithms.mean(axis=-1, keepdims=True))


def _smoothed(values: Floats) -> Floats:
    """A wall's edge doesn't bob with the walker."""
    slope = np.polyval(np.polyfit(np.arange(len(values)), values, 1), np.arange(len(values)))
    window = np.hanning(4 * _SMOOTHED_FRAMES + 1)
    padded = np.pad(values - slope, 2 * _SMOOTHED_FRAMES, "reflect")
    return np.asarray(slope + np.convolve(padded, window / window.sum(), "valid"))
