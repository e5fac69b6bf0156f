"""The segmenter `background`: it finds the empty scene by itself, and follows the camera's exposure and shake."""

from collections.abc import Generator, Iterator
from itertools import chain, dropwhile, islice

from gaitprint.core.footage import Footage, Frame
from gaitprint.core.notices import warn
from gaitprint.core.runs import Runs
from gaitprint.segmentation.background_model import NO_RUNS, BackgroundModel, Difference
from gaitprint.segmentation.empty_scene import BackgroundEstimator
from gaitprint.segmentation.panning import PANNING, UnsteadyError
from gaitprint.segmentation.tracking import NOMINAL_FPS

# Long enough for a walker to leave the place where they began.
_LOOK_AHEAD_S = 5.0
_MOST_HELD_PIXELS = 50_000_000
_MOST_HELD_FRAMES = 1500
_MOST_EMPTY_FRAMES = 100
# Small frames are always looked ahead in, which also rids the background of the walker's approaching shadow.
_CHEAP_FRAME_PIXELS = 640 * 480
# Someone shows faintly for this long before they are noticed.
_HOLD_BACK_S = 0.2
# No one crosses the picture in this time, so an empty scene is looked at no more often.
_SKIPPED_S = 0.15
# A camera that rests for less is still moving.
_SHORTEST_SCENE_S = 0.7
# In half widths of the picture.
_AT_REST = 0.05
# Something has come into view once its mask has a run for every so many rows of the frame.
_ROWS_PER_RUN = 40

Segmented = tuple[Frame, Runs]


def adaptive(footage: Footage, frames: Iterator[Frame], empty: Iterator[Frame] | None) -> Iterator[Segmented]:
    """Each frame with its foreground; none while the camera moves.

    Raises
    ------
    UnsteadyError
        At the end, if the picture was never still enough to find a scene in, for most of the time.
    """
    stream = _Stream(footage, frames)
    model = None if empty is None else _model_of(empty)
    while first := stream.peek():
        model = model or (yield from stream.find_background(first))
        if model and (first := stream.peek()):
            yield from stream.segment(model, first)
        model = None
    stream.judge_camera()


def _model_of(empty: Iterator[Frame]) -> BackgroundModel:
    first = next(empty)
    estimator = BackgroundEstimator(first)
    for frame in chain([first], islice(empty, _MOST_EMPTY_FRAMES)):
        estimator.add(frame)
    return estimator.model(known_empty=True)


class _Stream:
    """Each stage takes frames until its state ends, and puts back those that belong to the next."""

    def __init__(self, footage: Footage, frames: Iterator[Frame]) -> None:
        self._footage, self._source, self._put_back = footage, frames, list[Frame]()
        self._units_per_s = 1 if footage.timed else NOMINAL_FPS
        self._may_restart, self._moving_frames, self._frames = True, 0, 0
        self._first_move: float | None = None

    def peek(self) -> Frame | None:
        frame = self._next()
        self._put_back += [frame] if frame else []
        return frame

    def find_background(self, first: Frame) -> Generator[Segmented, None, BackgroundModel | None]:
        """Until something moves, the first frame will do. If that comes in from outside, the frame was empty."""
        model, held = BackgroundModel(first), list[Frame]()
        for frames, difference, runs in self._compared(model, first):
            held += frames
            if _shows_something(difference, runs) or difference.displacement > _AT_REST:
                self._put_back += held[::-1]
                cheap = first.luma.size <= _CHEAP_FRAME_PIXELS
                if held[0] is not first and _at_rim(runs, first.size) and not cheap:
                    return model
                return (yield from self._look_ahead(held[0]))
            model.update(difference, runs, self._time_s(held[-1]))
            while self._time_s(held[-1]) - self._time_s(held[0]) > _HOLD_BACK_S and len(held) > 2:
                self._frames += 1
                yield held.pop(0), NO_RUNS
        self._put_back += held[::-1]
        return model

    def segment(self, model: BackgroundModel, first: Frame) -> Iterator[Segmented]:
        """Segment until the camera moves."""
        for frames, difference, runs in self._compared(model, first):
            if difference.camera_moved:
                yield from self._moving(frames)
                return
            model.update(difference, runs, self._time_s(frames[-1]))
            self._frames += len(frames)
            yield from ((frame, NO_RUNS) for frame in frames[:-1])
            yield frames[-1], runs

    def _compared(self, model: BackgroundModel, first: Frame) -> Iterator[tuple[list[Frame], Difference, Runs]]:
        """Frames, with the difference and the foreground of the last. There are several only while the scene is empty.

        Then frames are skipped, until one shows something. Those that were skipped before it are gone back to.
        """
        busy_until_s = self._time_s(first)
        for frame in iter(self._next, None):
            frames, time_s = [frame], self._time_s(frame)
            idle = time_s > busy_until_s
            while idle and self._time_s(frames[-1]) - time_s < _SKIPPED_S and (following := self._next()):
                frames.append(following)
            difference = model.difference(frames[-1])
            runs = NO_RUNS if difference.camera_moved else model.foreground(difference)
            if _shows_something(difference, runs):
                busy_until_s = self._time_s(frames[-1]) + _SKIPPED_S
                if len(frames) > 1:
                    model.rewind()
                    self._put_back += frames[::-1]
                    continue
            yield frames, difference, runs

    def judge_camera(self) -> None:
        if self._first_move is None:
            return
        if 2 * self._moving_frames > self._frames:
            raise UnsteadyError(self._footage.name, *PANNING)
        moment = f"{self._first_move:.1f} s" if self._footage.timed else f"frame {self._first_move:.0f}"
        warn(
            "footage",
            self._footage.name,
            f"the camera moved or the light changed at {moment}; only steady parts are used",
        )

    def _look_ahead(self, first: Frame) -> Generator[Segmented, None, BackgroundModel | None]:
        """Estimate the background from the next seconds, and go back. Frames too large to hold are decoded again."""
        estimator, held, overflowed = BackgroundEstimator(first), list[Frame](), False
        for frame in iter(self._next, None):
            held += [] if overflowed else [frame]
            elapsed_s = self._time_s(frame) - self._time_s(first)
            if not estimator.add(frame):
                if elapsed_s < _SHORTEST_SCENE_S and not overflowed:
                    yield from self._moving(held)
                    return None
                break
            full = len(held) >= min(_MOST_HELD_PIXELS // frame.luma.size, _MOST_HELD_FRAMES)
            if elapsed_s > _LOOK_AHEAD_S or (full and not self._may_restart):
                break
            if full:
                held, overflowed = [], True
        if overflowed:
            self._source = dropwhile(lambda frame: frame.time < first.time, self._footage.frames())
            self._put_back, self._may_restart = [], False
        self._put_back += held[::-1]
        return estimator.model()

    def _moving(self, frames: list[Frame]) -> Iterator[Segmented]:
        self._first_move = frames[-1].time if self._first_move is None else self._first_move
        self._moving_frames, self._frames = self._moving_frames + len(frames), self._frames + len(frames)
        return ((frame, NO_RUNS) for frame in frames)

    def _next(self) -> Frame | None:
        return self._put_back.pop() if self._put_back else next(self._source, None)

    def _time_s(self, frame: Frame) -> float:
        return frame.time / self._units_per_s


def _shows_something(difference: Difference, runs: Runs) -> bool:
    return difference.camera_moved or len(runs) > difference.picture.frame.size[1] // _ROWS_PER_RUN


def _at_rim(runs: Runs, size: tuple[int, int]) -> bool:
    return len(runs) > 0 and (runs[:, 1].min() == 0 or runs[:, 2].max() == size[0] or runs[-1, 0] == size[1] - 1)
