import av
import numpy as np
import pytest

from gaitprint.capture import recording as recording_module
from gaitprint.capture.clock import Clock, Picture
from gaitprint.capture.recording import Recording
from gaitprint.formats.footage import open_footage


def clock_at(offset_s):
    clock = Clock()
    clock.pin(0, offset_s)
    return clock


def flat(colour, size=(64, 48), pixels="rgb24"):
    return av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), colour, np.uint8), "rgb24").reformat(format=pixels)


def written(recording, camera):
    recording.writers[camera].close()
    with open_footage(recording.writers[camera].path) as footage:
        return [(round(footage.clock_start + frame.time, 3), frame.rgb()) for frame in footage.frames()]


def test_cameras_with_clocks_of_their_own_are_written_on_one(tmp_path):
    recording, clocks = (
        Recording(tmp_path, [("a", 10), ("b", 10)], 100, 102),
        {"a": clock_at(99), "b": clock_at(-899.97)},
    )
    for index in range(40):
        recording.offer("a", Picture(flat(5 * index), index / 10, clocks["a"]))
        if index not in (20, 21):
            recording.offer("b", Picture(flat(5 * index), 999 + index / 10, clocks["b"]))
        # A better estimate in the middle of a recording must not disturb the spacing.
        clocks["a"].offset_s -= 0.002
    for camera, lag_s, missing in (("a", 0, ()), ("b", 0.03, (20, 21))):
        times, pictures = zip(*written(recording, camera), strict=True)
        indices = np.setdiff1d(np.arange(10, 30), missing)
        assert np.allclose(times, indices / 10 - 1 + lag_s)
        assert np.allclose([picture.mean() for picture in pictures], 5 * indices, atol=2)
        assert (recording.writers[camera].counter.dropped, recording.writers[camera].complete) == (len(missing), True)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuvj422p", "yuyv422", "nv12", "bgr24", "yuv420p10le"])
def test_colours_survive_whatever_a_camera_sends(tmp_path, pixels):
    recording = Recording(tmp_path, [("a", 0)], 0, 1)
    recording.offer("a", Picture(flat((200, 90, 20), pixels=pixels), 0, clock_at(0)))
    assert np.allclose(written(recording, "a")[0][1], (200, 90, 20), atol=4)


def test_odd_sizes_wide_pixels_and_a_change_of_size_are_taken(tmp_path):
    recording, clock = Recording(tmp_path, [("a", 0)], 0, 1), clock_at(0)
    for index, size in enumerate([(33, 25), (64, 48)]):
        recording.offer("a", Picture(flat(90, size, "gray"), index / 10, clock, pixel_aspect=2))
    assert [picture.shape for _, picture in written(recording, "a")] == [(25, 66, 3)] * 2


def test_an_encoder_that_falls_behind_drops_frames_and_counts_them(tmp_path, monkeypatch):
    recording, clock = Recording(tmp_path, [("a", 10)], 0, 9), clock_at(0)
    for index in range(20):
        monkeypatch.setattr(recording_module, "_MOST_WAITING_BYTES", 0 if 10 <= index < 13 else 1 << 20)
        recording.offer("a", Picture(flat(0), index / 10, clock))
    assert (len(written(recording, "a")), recording.writers["a"].counter.dropped) == (17, 3)


def test_frames_missing_at_either_end_count_as_dropped(tmp_path):
    recording, clock = Recording(tmp_path, [("a", 10)], 0, 3), clock_at(0.03)
    for index in [*range(4, 25), 31]:
        recording.offer("a", Picture(flat(0), index / 10, clock))
    assert (len(written(recording, "a")), recording.writers["a"].dropped(3)) == (21, 9)
