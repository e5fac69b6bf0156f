"""Fourier series fitted by least squares, so that frames may be uneven, weighted or missing."""

import numpy as np

from gaitprint.core.arrays import Floats

# Where the frame rate can't tell two harmonics apart, this ridge gives their motion to the lower one.
_RIDGE_A_FRAME = 2e-4
# The width (standard deviation) of the window that fixes a frame's phase: enough to span both feet's steps.
_PHASE_WINDOW_STEPS = 1.5


def waves(steps: Floats, count: int) -> Floats:
    """(frames, 1 + 2 * count): a constant, then the cosine and minus the sine of each harmonic. One step is a turn."""
    angles = 2 * np.pi * np.outer(steps, np.arange(1, count + 1))
    pairs = np.stack([np.cos(angles), -np.sin(angles)], axis=2).reshape(len(steps), -1)
    return np.column_stack([np.ones(len(steps)), pairs]).astype(np.float32)


def wave_fitter(design: Floats, weights: Floats) -> Floats:
    """(waves, frames): the matrix that turns frames into the amounts of the `waves` in `design`."""
    orders = np.minimum((np.arange(design.shape[1]) + 1) // 2, 2)
    weighted = design.T * weights
    ridges = _RIDGE_A_FRAME * weights.sum() * orders**4
    return np.linalg.solve(weighted @ design + np.diag(ridges), weighted).astype(np.float32)


def harmonics(times: Floats, series: Floats, period: float, count: int = 1) -> Floats:
    """Complex amplitudes (count + 1, series) of `series` (frames, series); row 0 is the mean.

    The series is about the real part of the sum of `amplitudes[k] * exp(2j * pi * k * times / period)`.
    """
    amounts = wave_fitter(waves(times / period, count), np.ones(len(times))) @ series
    return np.vstack([amounts[:1], amounts[1::2] + 1j * amounts[2::2]])


def locked_steps(clock: Floats, signal: Floats, weights: Floats | None = None) -> Floats:
    """Each frame's phase in steps, a whole number where `signal`, such as the legs' opening, peaks.

    `clock` is the time in steps of the mean length. The phase follows the nearest few steps, as cadence drifts.
    """
    weights = np.ones(len(clock)) if weights is None else weights
    nearness = np.exp(-0.5 * ((clock - clock[:, None]) / _PHASE_WINDOW_STEPS) ** 2)
    beat = weights * (signal - np.average(signal, weights=weights)) * np.exp(-2j * np.pi * clock)
    return np.asarray(clock + np.unwrap(np.angle(nearness @ beat)) / (2 * np.pi))
