"""How well a method recognises a reference population's own people, when they are filmed like a clip."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.errors import InputError
from gaitprint.core.parallel import try_each
from gaitprint.core.walk import AnyWalk
from gaitprint.matching.by_stretches import is_cut
from gaitprint.matching.matcher import Signature
from gaitprint.matching.support import Replays
from gaitprint.recognition.camera_setup import CameraSetup
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.passes import PassRef, walks_of
from gaitprint.recognition.ranking import best_by_label
from gaitprint.recognition.ratio import normalised_among, normalised_score
from gaitprint.recognition.signatures import SignatureExtractor, scores_of


@dataclass(frozen=True, eq=False)
class Trial:
    """One person's held-out walk against the rest: its normalised genuine score, and its scores for the others.

    The first is NaN where the walk could not be held out, being the only one.
    """

    person: str
    genuine_score: float
    other_scores: Floats


def run_trials(extractor: SignatureExtractor, known: Mapping[PassRef, Signature], setup: CameraSetup) -> list[Trial]:
    """Hold out a recording of each of some people, or a pass where they have one recording, and match it."""
    passes_of = defaultdict(list)
    for one in known:
        passes_of[one.person].append(one)
    held = [_last_recording(passes) for _, passes in sorted(passes_of.items()) if _has_a_spare(passes, known)]
    # Through a camera, even a walk that stays enrolled shows how the other people score.
    lone = not held and setup.placement is not None
    held = [passes for _, passes in sorted(passes_of.items())] if lone else held
    held = [held[place] for place in np.linspace(0, len(held) - 1, min(len(held), MODEL.most_trials)).astype(int)]
    jobs = list(zip(walks_of(passes[0] for passes in held), (known[passes[0]] for passes in held), strict=True))
    made = try_each(partial(_as_probe, extractor, setup), jobs, "Calibrating")
    probes = {p[0].person: s for p, s in zip(held, made, strict=True) if not isinstance(s, InputError)}
    if not probes:
        return []
    left_out = {one for passes in held for one in passes if not lone}
    kept = [one for one in known if one not in left_out]
    people = [one.person for one in kept]
    names, scores = best_by_label(
        scores_of(extractor.fit([known[one] for one in kept], people), probes.values()), people
    )
    trials = []
    for person, row in zip(probes, scores.astype(float), strict=True):
        own, others = row[names.index(person)], row[np.isfinite(row) & (np.array(names) != person)]
        if np.isfinite(own) and len(others) > 2:
            trials.append(Trial(person, np.nan if lone else float(normalised_score(own, others)), others))
    return trials


def error_rates(trials: Sequence[Trial]) -> tuple[float | None, float | None]:
    """How often someone else came first, and the equal error rate of the normalised scores."""
    if not trials:
        return None, None
    beaten = [trial.genuine_score <= normalised_score(trial.other_scores.max(), trial.other_scores) for trial in trials]
    own = np.sort([trial.genuine_score for trial in trials])
    others = np.concatenate([normalised_among(trial.other_scores) for trial in trials])
    missed, mistaken = np.arange(len(own)) / len(own), (others >= own[:, None]).mean(axis=1)
    return float(np.mean(beaten)), float(np.maximum(missed, mistaken).min())


def _has_a_spare(passes: list[PassRef], known: Mapping[PassRef, Signature]) -> bool:
    """The passes of one recording with turns are one circuit, and no part of that stands in for another walk."""
    several_recordings = len({one.recording for one in passes}) > 1
    return several_recordings or (len(passes) > 1 and not any(is_cut(known[one]) for one in passes))


def _last_recording(passes: list[PassRef]) -> list[PassRef]:
    last = [one for one in passes if one.recording == passes[-1].recording]
    return last if len(last) < len(passes) else last[-1:]


def _as_probe(extractor: SignatureExtractor, setup: CameraSetup, job: tuple[AnyWalk, Signature]) -> Signature:
    (walk, signature), matcher = job, extractor.matcher
    # A fat hull fits no one, so its scores lie closer together than a clip's, by which strangers would stand out.
    replay = partial(matcher.replayed, signature=signature) if isinstance(matcher, Replays) else None
    return extractor.probe_signature(setup.imitated(walk, replay))
