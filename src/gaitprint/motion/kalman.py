"""Smooth paths from noisy positions (Lee 6)."""

import numpy as np

from gaitprint.core.arrays import Floats

_UNKNOWN_VARIANCE = 1e6  # Of the first velocity.


def smooth_path(times: Floats, positions: Floats, lag: float) -> tuple[Floats, Floats]:
    """Positions and velocities (frames, axes) by a constant-velocity Kalman filter, run forwards and back.

    A wobble of period 2 pi `lag` is halved, and quicker ones vanish. Times may be uneven and have gaps.
    """
    steps = np.diff(times) / lag
    noise = 1 / np.median(steps)
    ones, zeros = np.ones_like(steps), np.zeros_like(steps)
    transitions = np.array([[ones, steps], [zeros, ones]]).transpose(2, 0, 1)
    process_noises = np.array([[steps**3 / 3, steps**2 / 2], [steps**2 / 2, steps]]).transpose(2, 0, 1)
    states, covariances = np.zeros((len(times), 2, positions.shape[1])), np.empty((len(times), 2, 2))
    states[0, 0], covariances[0] = positions[0], np.diag([noise, _UNKNOWN_VARIANCE])
    for index, (transition, process_noise) in enumerate(zip(transitions, process_noises, strict=True), 1):
        state, covariance = (
            transition @ states[index - 1],
            transition @ covariances[index - 1] @ transition.T + process_noise,
        )
        gain = covariance[:, :1] / (covariance[0, 0] + noise)
        states[index], covariances[index] = (
            state + gain * (positions[index] - state[0]),
            covariance - gain * covariance[0],
        )
    carried = covariances[:-1] @ transitions.swapaxes(1, 2)
    gains = carried @ np.linalg.inv(transitions @ carried + process_noises)
    for index in range(len(steps) - 1, -1, -1):
        states[index] += gains[index] @ (states[index + 1] - transitions[index] @ states[index])
    return states[:, 0], states[:, 1] / lag
