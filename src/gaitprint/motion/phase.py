"""The phase of a walk in each frame, from how well each phase fits it."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.kernel import kernel

_STATES = 96  # Phases to a cycle: a third of a frame apart at 30 frames a second.
# Frames count by the time they cover. A tempo that is a tenth off for a step costs as a misfit of 0.02 does.
_STIFFNESS = 4.0


def follow_phase(times: Floats, scores: Floats, step_period: float) -> tuple[Floats, float]:
    """The rising phases, in cycles, that best join `scores` (frames, evenly spaced phases) at a tempo near the one
    given; and the mean score along them, less the penalty for leaving that tempo."""
    advances = np.diff(times) / (2 * step_period)
    finer = np.fft.irfft(np.fft.rfft(scores), _STATES) * _STATES / scores.shape[1]
    phases, total = _best_path(np.ascontiguousarray(finer * 2 * np.median(advances)), advances)
    return phases, total / (2 * advances.sum())


def scores_along(scores: Floats, phases: Floats) -> Floats:
    """Each frame's score at the evenly spaced phase that is nearest to its own."""
    return np.asarray(scores[np.arange(len(scores)), np.round(phases * scores.shape[1]).astype(int) % scores.shape[1]])


@kernel
def _best_path(scores: Floats, advances: Floats) -> tuple[Floats, float]:
    totals, moves = scores.copy(), np.zeros(scores.shape, np.int64)
    for frame in range(1, len(scores)):
        advance = advances[frame - 1]
        usual = int(advance * _STATES + 0.5)
        latitude = min(usual + 2, _STATES // 2)
        for state in range(_STATES):
            best = -np.inf
            for move in range(max(usual - latitude, 0), usual + latitude + 1):
                strain = _STIFFNESS * (move / _STATES - advance) ** 2 / advance
                if totals[frame - 1, (state - move) % _STATES] - strain > best:
                    best, moves[frame, state] = totals[frame - 1, (state - move) % _STATES] - strain, move
            totals[frame, state] += best
    state = 0
    for other in range(_STATES):
        state = other if totals[-1, other] > totals[-1, state] else state
    phases, total = np.empty(len(scores)), totals[-1, state]
    for frame in range(len(scores) - 1, -1, -1):
        phases[frame] = state / _STATES
        state -= moves[frame, state % _STATES]
    return phases, total
