import numpy as np
import pytest

from gaitprint.capture.beams import Beam
from gaitprint.capture.clock import Clock, FrameCounter


@pytest.mark.parametrize("drift", [-1e-4, 0, 1e-4])
def test_a_planted_offset_is_found_through_jitter_a_backlog_and_drift(drift):
    stamps_s = np.arange(0, 600, 0.1)
    taken_s = 1234 + stamps_s * (1 + drift)
    delays_s = np.random.default_rng(0).exponential(0.03, len(stamps_s))
    delays_s[3000:3050] += np.linspace(5, 0.1, 50)
    clock, errors_s = Clock(), []
    for stamp_s, true_s, delay_s in zip(stamps_s, taken_s, delays_s, strict=True):
        clock.observe(stamp_s, true_s + delay_s)
        errors_s.append(stamp_s + clock.offset_s - true_s)
    assert np.abs(errors_s[100:]).max() < 0.005


def test_a_clock_is_not_trusted_during_the_burst_with_which_a_stream_opens():
    clock, trusted_s = Clock(), []
    for stamp_s in np.arange(0, 4, 0.04):
        clock.observe(stamp_s, 50 + max(stamp_s, 1 + stamp_s / 2))
        trusted_s += [clock.offset_s] * bool(clock.settled)
    assert trusted_s == pytest.approx([50] * 37)


@pytest.mark.parametrize("seed", range(5))
def test_planted_drops_are_counted_from_timestamps_in_milliseconds(seed):
    missing = np.random.default_rng(seed).choice(np.arange(2, 299), 25, replace=False)
    counter = FrameCounter()
    for step_s in [None, *np.diff(np.round(np.delete(np.arange(300), missing) / 29.97, 3))]:
        counter.count(step_s)
    assert (counter.frames, counter.dropped, round(counter.fps)) in [(275, 25, 30), (275, 25, 29)]


def break_times(walker_column, gain=lambda time_s: 1):
    """When a beam across columns 64 to 96 breaks, as a figure 16 wide moves through a noisy room."""
    random, beam, times = np.random.default_rng(1), Beam((0.4, 0.3, 0.6, 0.7)), []
    room = random.uniform(110, 170, (120, 160, 3))
    for time_s in np.arange(120) / 10:
        picture = room.copy()
        if (column := walker_column(time_s)) is not None:
            picture[20:110, max(round(column), 0) : max(round(column) + 16, 0)] = 50
        noisy = picture * gain(time_s) + random.normal(0, 3, room.shape)
        if beam.breaks(noisy.clip(0, 255).astype(np.uint8), time_s):
            times.append(time_s)
    return times, beam.broken


def test_a_beam_breaks_once_for_each_crossing():
    assert break_times(lambda time_s: 40 * (time_s % 6) - 18) == ([1.8, 7.8], False)


def test_noise_and_a_jump_in_exposure_break_nothing():
    assert break_times(lambda _: None, gain=lambda time_s: 1 if time_s < 5 else 1.35) == ([], False)


def test_someone_who_stood_in_the_beam_from_the_start_does_not_jam_it():
    times, broken = break_times(lambda time_s: 70 + 40 * max(time_s - 1, 0) if time_s < 7 else 40 * (time_s - 7) - 18)
    assert (times, broken) == ([1.1, 8.8], False)
