"""The feature series themselves, time-warped (Lee 2002, 3.5 and appendix A)."""

from collections.abc import Sequence

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import Walk
from gaitprint.features.ellipses import REGION_FEATURES
from gaitprint.matching.dtw import series_costs
from gaitprint.matching.ellipse.series import FRONT_CALF_X, EllipseMatcher, bridged, scales, walk_series
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.motion.harmonics import harmonics
from gaitprint.motion.period import frame_interval, require_frames_per_step, step_period

_MOST_STEPS, _SAMPLES_A_STEP = 5, 8  # Of the series. Warping costs the square of their product.
_FEWEST_FRAMES_A_STEP = 4  # With fewer, most samples would be interpolated.
_GAP_FRAMES = 2.5  # One missing frame is bridged, and two are a gap.
_SCALED_BY_WALKS = 1000  # So many of a gallery's are enough for each feature's spread.


class EllipseDtw(EllipseMatcher):
    """Up to five steps from the front calf's first forward reach. The score is minus the mean warping cost."""

    def describe(self, walk: Walk) -> Signature:
        require_frames_per_step(walk, _FEWEST_FRAMES_A_STEP, "time warping")
        period, times = step_period(walk), walk.times - walk.times[0]
        series = np.nan_to_num(bridged(times, walk_series(walk)[:, : len(REGION_FEATURES)]))
        start = -np.angle(harmonics(times, series, period)[1, FRONT_CALF_X]) / (2 * np.pi) % 1 * period
        steps = np.clip((times[-1] - start) // period, 1, _MOST_STEPS)
        wanted = start + np.arange(steps * _SAMPLES_A_STEP) * period / _SAMPLES_A_STEP
        seen = _seen_instead(wanted, times, period, frame_interval(walk))
        return {"series": np.array([np.interp(seen, times, column) for column in series.T], np.float32)}

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
        gallery = [signature["series"] for signature in signatures]
        scale = scales(np.hstack(gallery[:: len(gallery) // _SCALED_BY_WALKS + 1]).T).astype(np.float32)[:, None]
        lengths = np.array([series.shape[1] for series in gallery])
        members = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        groups = [np.stack([gallery[index] for index in walks], axis=2) / scale[..., None] for walks in members]

        def score(probes: Sequence[Signature]) -> Floats:
            scores = np.empty((len(probes), len(gallery)), np.float32)
            for row, probe in zip(scores, probes, strict=True):
                for walks, others in zip(members, groups, strict=True):
                    shared = min(probe["series"].shape[1], others.shape[1])
                    costs = series_costs(probe["series"][:, :shared] / scale, others[:, :shared])
                    row[walks] = -np.sqrt(costs / shared).mean(axis=0)
            return scores

        return score


def _seen_instead(wanted: Floats, times: Floats, period: float, interval: float) -> Floats:
    """Each wanted time or, if it falls in a gap or past the end, the same phase of the nearest step that was seen."""
    choices = wanted[:, None] + period * np.array([0, -1, 1, -2, 2])
    after = np.clip(np.searchsorted(times, choices), 1, len(times) - 1)
    seen = (times[after] - times[after - 1] < _GAP_FRAMES * interval) & (choices >= 0) & (choices <= times[-1])
    return np.asarray(choices[np.arange(len(wanted)), seen.argmax(axis=1)])
