"""A track's measurements frame by frame, and the frames that show no usable walker."""

from itertools import pairwise

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.camera import Camera
from gaitprint.core.kernel import kernel
from gaitprint.core.keypoints import ANKLES, DEPTH, HIPS, KNEES, NOSE, has_body
from gaitprint.core.runs import Runs, Silhouettes
from gaitprint.core.tracks import Track, moves_during
from gaitprint.segmentation.tracking import NOMINAL_FPS

# How far a running median reaches to either side: over a step, so that the step's own motion drops out, and for the
# size with which a frame's is compared over two, as a fault in the masks can last for one.
_SMOOTHING_S, _SIZE_SMOOTHING_S = 0.4, 0.8
# Fewer frames make no median, and more only cost time.
_SMOOTHING_FRAMES = (2, 60)

# Tight crops: the walker fills this share of the picture's height in this share of the frames, and stays within this
# share of its width.
_CROP_HEIGHT_SHARE, _CROP_FRAME_SHARE, _CROP_WANDER_SHARE = 0.9, 0.8, 0.4

# A repeated picture changes by at most this share of the mask, and by this share of the most that it does so many
# frames away.
_MOST_REPEATED_CHANGE, _MOST_REPEATED_SHARE, _NEARBY_FRAMES = 0.02, 0.08, 8

# The legs change most in half a step. A shorter halt is a hesitation, or a moment at which the legs hide each other.
_HALF_STEP_S, _SHORTEST_STAND_S = 0.25, 1.0
# In half a step: the share of the legs' mask that changes, and the furthest that a knee or an ankle goes.
_LEAST_LEG_CHANGE, _LEAST_LEG_TRAVEL_HEIGHTS = 0.08, 0.02
# Of the height. Swinging hands reach no lower.
_LEGS_SHARE = 0.4

# As shares of the size in the frames around. Steps and perspective stay well within them.
_HEIGHT_RANGE, _AREA_RANGE = (0.7, 1.35), (0.45, 1.7)

# A gap is longer than half a step, and than so many of the usual intervals between usable frames.
_GAP_INTERVALS = 2.5


class TrackMeasurements:
    """`faults` flags frames by cause; a frame has one cause at most. `height` is the usual one, in pixels."""

    def __init__(self, track: Track, camera: Camera | None, *, timed: bool) -> None:
        self.timed, self.merged_times = timed, np.array(track.merged_times)
        self.silhouettes = Silhouettes.from_runs([one.runs for one in track.detections])
        self.times = np.array([one.time for one in track.detections])
        self.times_s = self.times if timed else self.times / NOMINAL_FPS
        self.frame_sizes = np.array([one.frame_size for one in track.detections])
        keypoints = [one.keypoints for one in track.detections if one.keypoints is not None]
        self.keypoints = np.array(keypoints) if len(keypoints) == len(self.times) else None
        self.is_person, self.foreground_share = bool(track.is_person), track.foreground_share
        self.camera_moves = self.is_person and moves_during(track.camera_moves, self.times[0], self.times[-1])
        self.boxes, self.areas = self.silhouettes.boxes, self.silhouettes.cell_counts
        self.widths, self.heights = (self.boxes[:, 2:] - self.boxes[:, :2]).T
        self.centres = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2
        self.height = float(np.median(self.heights))
        self.cropped = self._cropped()
        at_edge = (self.boxes[:, :2] <= 0) | (self.boxes[:, 2:] >= self.frame_sizes)
        clipped = np.asarray(at_edge.any(axis=1) & (not self.cropped)) | self._keypoints_outside()
        distorted = ~camera.reaches(self.boxes) if camera else np.zeros_like(clipped)
        found = {"clipped": clipped, "distorted": distorted, "standing": self._standing(), "repeated": self._repeated()}
        self.faults, self.usable = dict[str, Flags](), np.ones(len(self.times), bool)
        for cause, flags in (found | {"misshapen": self._misshapen(~clipped)}).items():
            self._leave_out(cause, flags)
        self._leave_out("isolated", self._isolated())

    def travel(self, frames: Integers) -> float:
        """How far these frames take the figure across the picture, in its own heights."""
        return float(np.ptp(self.centres[frames], axis=0).max() / self.height)

    def smoothed(self, values: Floats | Integers, reach_s: float = _SMOOTHING_S) -> Floats:
        """The running median of values that are about a frame apart."""
        interval_s = np.median(np.diff(self.times_s)) if len(self.times_s) > 1 else reach_s
        reach = int(np.clip(round(reach_s / interval_s), *_SMOOTHING_FRAMES))
        padded = np.pad(values, reach, "reflect")
        return np.sort(np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1))[:, reach].astype(float)

    def cut_near(self, frame: int) -> int:
        """The first frame after a cut at this one. A cut moves to a gap nearby, so that it isolates no moment."""
        for before, after in pairwise(self._spells()):
            if self.times_s[before[-1]] - _HALF_STEP_S < self.times_s[frame] < self.times_s[after[0]] + _HALF_STEP_S:
                return int(after[0])
        return frame

    def _leave_out(self, cause: str, flags: Flags) -> None:
        self.faults[cause], self.usable = flags & self.usable, self.usable & ~flags

    def _cropped(self) -> bool:
        """Whether the frames were cut to the walker, who then touches their edges and is whole."""
        fills_height = np.mean(self.heights >= _CROP_HEIGHT_SHARE * self.frame_sizes[:, 1]) > _CROP_FRAME_SHARE
        stays = np.ptp(self.centres[:, 0] / self.frame_sizes[:, 0]) < _CROP_WANDER_SHARE
        return bool(fills_height and (stays or np.ptp(self.frame_sizes, axis=0).any()))

    def _repeated(self) -> Flags:
        """Compression lets a repeated picture differ a little, though far less than its neighbours do."""
        frames = np.arange(len(self.times))
        changes = self._changes(np.maximum(frames - 1, 0), 0 * frames)
        nearby = np.lib.stride_tricks.sliding_window_view(np.pad(changes, _NEARBY_FRAMES), 2 * _NEARBY_FRAMES + 1)
        most = np.minimum(_MOST_REPEATED_SHARE * nearby.max(axis=1), _MOST_REPEATED_CHANGE)
        return np.asarray((changes <= most) & (frames > 0))

    def _standing(self) -> Flags:
        """Where the legs are the same half a step later, for a second on end or throughout."""
        later = np.searchsorted(self.times_s, self.times_s + _HALF_STEP_S)
        earlier = np.maximum(np.searchsorted(self.times_s, self.times_s - _HALF_STEP_S, "right") - 1, 0)
        still = self.smoothed(self._leg_changes(np.where(later < len(later), later, earlier))) <= 1
        if still.all():
            return np.asarray(still & (np.ptp(self.times_s) > 2 * _HALF_STEP_S))
        edges = np.concatenate([[self.times_s[0] - 1e-6], self.times_s[~still], [self.times_s[-1] + 1e-6]])
        after = np.searchsorted(edges, self.times_s)
        return np.asarray(still & (edges[after] - edges[after - 1] > _SHORTEST_STAND_S))

    def _leg_changes(self, partners: Integers) -> Floats:
        """From each frame to its partner, over the least that a walker shows. The camera's motion is left out."""
        if has_body(self.keypoints):
            legs = self.keypoints[:, [KNEES, ANKLES], :DEPTH] - self.keypoints[:, None, None, HIPS, :DEPTH].mean(axis=3)
            # Sorted, as the model may take one leg for the other.
            legs = np.sort(legs, axis=2) / self.smoothed(self.heights)[:, None, None, None]
            return np.asarray(np.abs(legs - legs[partners]).max(axis=(1, 2, 3)) / _LEAST_LEG_TRAVEL_HEIGHTS)
        runs, first_rows = self.silhouettes.runs, self.boxes[:, 3] - (self.heights * _LEGS_SHARE).astype(int)
        if self.camera_moves:
            corners = np.column_stack([self.boxes[:, 1], *[self.centres[:, 0].astype(int)] * 2])
            runs = (runs - np.repeat(corners, np.diff(self.silhouettes.starts), axis=0)).astype(np.int16)
            first_rows = first_rows - self.boxes[:, 1]
        return mask_changes(runs, self.silhouettes.starts, partners, first_rows) / _LEAST_LEG_CHANGE

    def _keypoints_outside(self) -> Flags:
        """A mask may fade out before the frame's edge, but the model knows where the hidden head or feet would be."""
        if not has_body(self.keypoints):
            return np.zeros(len(self.times), bool)
        ends = self.keypoints[:, [NOSE, *ANKLES], :DEPTH]
        return np.asarray(((ends < 0) | (ends >= self.frame_sizes[:, None])).any(axis=(1, 2)))

    def _misshapen(self, whole: Flags) -> Flags:
        """Where the mask has lost much of the body, or has gained something as large."""
        misshapen = np.zeros(len(whole), bool)
        if whole.any():
            for sizes, (least, most) in (self.heights[whole], _HEIGHT_RANGE), (self.areas[whole], _AREA_RANGE):
                shares = sizes / self.smoothed(sizes, _SIZE_SMOOTHING_S)
                misshapen[whole] |= (shares < least) | (shares > most)
        return misshapen

    def _isolated(self) -> Flags:
        """A moment between gaps is a shadow that the walker left at the edge, or the end of another crossing."""
        isolated, spells = np.zeros_like(self.usable), self._spells()
        for spell in spells if len(spells) > 1 else []:
            isolated[spell] = np.ptp(self.times_s[spell]) < _HALF_STEP_S
        return isolated

    def _spells(self) -> list[Integers]:
        """The usable frames, parted at their gaps."""
        usable = np.flatnonzero(self.usable)
        intervals_s = np.diff(self.times_s[usable])
        usual_s = np.median(intervals_s) if len(intervals_s) else 0
        return np.split(usable, np.flatnonzero(intervals_s > max(_HALF_STEP_S, _GAP_INTERVALS * usual_s)) + 1)

    def _changes(self, partners: Integers, first_rows: Integers) -> Floats:
        return mask_changes(self.silhouettes.runs, self.silhouettes.starts, partners, first_rows)


@kernel
def mask_changes(runs: Runs, starts: Integers, partners: Integers, first_rows: Integers) -> Floats:
    """One minus the intersection over union of each frame and its partner, from the frame's `first_rows` down."""
    changes = np.empty(len(partners))
    for frame in range(len(partners)):
        own, other, shared, total = starts[frame], starts[partners[frame]], 0, 0
        own_end, other_end = starts[frame + 1], starts[partners[frame] + 1]
        while own < own_end or other < other_end:
            if own < own_end and other < other_end:
                if runs[own, 0] == runs[other, 0] and runs[own, 0] >= first_rows[frame]:
                    shared += max(min(runs[own, 2], runs[other, 2]) - max(runs[own, 1], runs[other, 1]), 0)
                own_ends_first = runs[own, 0] * 65536 + runs[own, 2] < runs[other, 0] * 65536 + runs[other, 2]
            else:
                own_ends_first = own < own_end
            passed = own if own_ends_first else other
            own, other = own + own_ends_first, other + (not own_ends_first)
            if runs[passed, 0] >= first_rows[frame]:
                total += runs[passed, 2] - runs[passed, 1]
        changes[frame] = (total - 2 * shared) / max(total - shared, 1)
    return changes
