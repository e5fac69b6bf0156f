"""The `fusion` method, which is `auto` for a 2D gallery: `bands` and the network together. See docs/auto-2d.md."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from gaitprint.core.arrays import Arrays, Floats
from gaitprint.core.walk import Walk
from gaitprint.matching.bands.matcher import Bands, Step
from gaitprint.matching.bands.scorer import BandScorer
from gaitprint.matching.distances import stacked
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.matching.similarity import as_stored, part_margins, similarity
from gaitprint.matching.support import Support
from gaitprint.motion.network import REGIONS, WHOLE_SIZE, WHOLES, predict
from gaitprint.motion.period import step_period
from gaitprint.motion.registration import RegisteredFrames

# Beside a weight of 1 for `bands`, which knows the gallery and is the better judge within one view.
_LIKE_VIEW_WEIGHT, _PARTS_WEIGHT = 0.25, 0.05
# Between these differences in turn, `bands` grows faint. The embedding for any view and the cadence then come in.
_OTHER_VIEW_DEG, _ANY_VIEW_WEIGHT, _CADENCE_WEIGHT = (20, 40), 0.2, 0.15
# The share by which one person's step time varies at an easy pace, and the mean score of two people's step times.
_STEP_DEVIATION, _STEP_CHANCE = 0.04, 0.43
# A region fades out of the score between these shares of it that are hidden. Holes in a mask stay below the first.
_HIDDEN_SHARES = (0.5, 0.9)
_LEVELS = 127
_TURN_AND_STEP = "turn and step"


class Fusion(Bands):
    """`bands` and the network's embeddings, without the regions of the probe that are hidden or carry a load."""

    without: tuple[Step | Literal["clear-regions", "cadence"], ...] = ()  # type: ignore[assignment]

    @property
    def signature_key(self) -> str:
        return f"fusion/{super().signature_key}"

    def learn(self, signatures: Sequence[Signature], people: Sequence[str]) -> Arrays:
        model = super().learn(signatures, people)
        # What everyone shares is their view and the gap between simulation and life. Few people say little of it.
        mean = _embeddings([signatures[place] for place in model["sample"]]).mean(axis=0)
        return model | {"mean_embedding": model["others_share"] * mean}

    def project(self, model: Arrays, signatures: Sequence[Signature]) -> Arrays:
        kinds = zip(("whole", "part"), _embedded(model, signatures), strict=True)
        embedded = {f"{kind} {number}": as_stored(one) for kind, many in kinds for number, one in enumerate(many)}
        return super().project(model, signatures) | embedded | {_TURN_AND_STEP: stacked(signatures, _TURN_AND_STEP)}

    def scorer(self, model: Arrays, vectors: Arrays, people: Sequence[str], training: Sequence[int]) -> Scorer:
        return FusionScorer(model, vectors, people, training, self.without)

    def _more(self, walk: Walk, registered: RegisteredFrames) -> Signature:
        seen = predict(registered)
        embedding = np.concatenate([_unit(seen.wholes), _unit(seen.parts)], axis=None)
        clear = (1 - seen.load) * np.interp(seen.hidden, _HIDDEN_SHARES, (1, 0))
        log_step_s = np.log(step_period(walk)) if walk.timed else np.nan
        return {
            "network": np.rint(np.append(clear, embedding) * _LEVELS).astype(np.int8),
            _TURN_AND_STEP: np.array([seen.view_deg[0], log_step_s], np.float32),
        }


class FusionScorer(BandScorer):
    """Each embedding is scored as a band is, by its cosine about the gallery's mean."""

    def explain(self, probe: Signature, walk_index: int) -> Support:
        """The network adds to each region's margin. It sees no single frames."""
        support = super().explain(probe, walk_index)
        parts = _embedded(self._model, [probe])[1] * self._clear([probe])
        margins = part_margins(list(parts), self._gallery("part"), walk_index, self._others(walk_index))
        shares = (_PARTS_WEIGHT * margins[:, 0]).reshape(len(support.regions), -1).mean(axis=1).tolist()
        regions = {name: margin + share for (name, margin), share in zip(support.regions.items(), shares, strict=True)}
        return replace(support, regions=regions)

    def _similarity(self, probes: Sequence[Signature]) -> Floats:
        ((any_view, like_view), parts), scores = _embedded(self._model, probes), super()._similarity(probes)
        scores += _LIKE_VIEW_WEIGHT * similarity([like_view], self._gallery("whole")[1:])
        scores += _PARTS_WEIGHT * similarity(list(parts * self._clear(probes)), self._gallery("part"))
        turns, log_steps = stacked(probes, _TURN_AND_STEP).T
        enrolled_turns, enrolled_log_steps = self._vectors[_TURN_AND_STEP].T
        near, far = _OTHER_VIEW_DEG
        other_view = np.clip((np.abs(turns[:, None] - enrolled_turns) - near) / (far - near), 0, 1)
        if other_view.any():
            scores += other_view * _ANY_VIEW_WEIGHT * similarity([any_view], self._gallery("whole")[:1])
            if "cadence" not in self._without:
                scores += other_view * _CADENCE_WEIGHT * _cadence_scores(log_steps, enrolled_log_steps)
        return scores

    def _clear(self, probes: Sequence[Signature]) -> Floats:
        if "clear-regions" in self._without:
            return super()._clear(probes)
        return stacked(probes, "network").T[: len(REGIONS), :, None] / np.float32(_LEVELS)


def _cadence_scores(log_steps: Floats, enrolled: Floats) -> Floats:
    """(probes, enrolled). Anyone may hurry or dawdle, so no difference costs much. An unknown rate gives 0."""
    return np.nan_to_num(np.exp(-0.5 * ((log_steps[:, None] - enrolled) / _STEP_DEVIATION) ** 2) - _STEP_CHANCE)


def _embedded(model: Arrays, signatures: Sequence[Signature]) -> tuple[Floats, Floats]:
    """Unit vectors of the whole walker and of the regions, each (embeddings, walks, size)."""
    wholes, parts = np.split(_embeddings(signatures) - model["mean_embedding"], [WHOLES * WHOLE_SIZE], axis=1)
    return _unit(np.array(np.split(wholes, WHOLES, axis=1))), _unit(np.array(np.split(parts, len(REGIONS), axis=1)))


def _embeddings(signatures: Sequence[Signature]) -> Floats:
    return stacked(signatures, "network")[:, len(REGIONS) :]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6))
