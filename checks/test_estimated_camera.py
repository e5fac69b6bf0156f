"""Evidence against a 3D gallery from clips with no calibration, under the conditions of `test_evidence.py`.

Everyone is simulated, and enrolled with four cameras. For each condition that a rig can share with a clip, one person
is enrolled in it. GAITPRINT_NAMED_PEOPLE is how many strangers are filmed in each condition.
"""

import math
import os
from dataclasses import replace

import numpy as np
from scipy import stats

from gaitprint import InputError, ReadOptions
from gaitprint.core.runs import Silhouettes
from gaitprint.core.walk import Origin
from gaitprint.geometry.synchronisation import View
from gaitprint.intake.hull_walks import carve_footage
from gaitprint.intake.rig_footage import RigFootage
from gaitprint.matching.fit.matcher import HullFit
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.decision import decide
from gaitprint.recognition.index import Index
from gaitprint.recognition.passes import extract_signatures, memory_passes
from gaitprint.recognition.signatures import SignatureExtractor
from gaitprint.recognition.weight_of_evidence import weigh_evidence
from gaitprint.simulation import TUNNEL_HEADING_DEG, Route, filmed_walk, perform, probe_cameras, tunnel_rig
from tests.recognition.spoiling import CONDITIONS

STRANGERS = int(os.environ.get("GAITPRINT_NAMED_PEOPLE", "1"))
RIG = tuple(tunnel_rig()[index] for index in (0, 2, 5, 7))
ROUTE = Route(TUNNEL_HEADING_DEG, 3.2)
SHARED = ["a real bag", "coat", "hat", "fat masks", "thin masks"]
GALLERY = dict(enumerate([*SHARED, *["nothing"] * 10], 1))


def filmed(person, take, camera, condition):
    walk = filmed_walk(perform(person, take, route=ROUTE, bag=condition == "a real bag"), camera, fps=25)
    changed = CONDITIONS[condition](walk) if condition in CONDITIONS else walk
    if condition == "40 pixels high":
        return changed
    # The room that a condition makes round the picture would move it against its calibration.
    runs = changed.silhouettes.runs - np.int16((changed.frame_size[0] - walk.frame_size[0]) // 2)
    return replace(changed, silhouettes=Silhouettes(runs, changed.silhouettes.starts), frame_size=walk.frame_size)


def enrolled(person, take):
    walks = [filmed(person, take, camera, GALLERY[person]) for camera in RIG]
    footage = RigFootage(
        [View(one.camera, one.silhouettes, one.times) for one in walks], True, Origin(*[f"{person}-{take}"] * 2), {}
    )
    return carve_footage(footage, ReadOptions(rig=RIG, voxel_m=0.015))


def judged(index, person, camera, condition):
    """Whom the clip matches, and its ratio for each enrolled person, which is NaN where it is withheld."""
    clip, ratios = replace(filmed(person, 7, camera, condition), camera=None), dict.fromkeys(index.people, math.nan)
    try:
        passes = extract_signatures(memory_passes([clip], probes=True), index.extractor)
    except InputError:
        passes = {}
    if not passes:
        return None, ratios
    comparison = Comparison.of(index, passes)
    assert comparison.camera_is_estimated
    for name in ratios:
        try:
            ratios[name] = weigh_evidence(comparison, name).log10_lr
        except InputError:
            continue
    return next(iter(comparison.ranking(1))) if decide(comparison, 0.01)[0] == "match" else None, ratios


def test_no_condition_makes_strangers_seem_like_anyone_through_an_estimated_camera():
    known = [
        one for person in GALLERY for take in (0, 1) for one in memory_passes([enrolled(person, take)], str(person))
    ]
    extractor = SignatureExtractor(HullFit())
    index, cameras = Index(extractor, extract_signatures(known, extractor)), probe_cameras()[: min(STRANGERS, 3)]
    claims, shared_claims, matches = [], [], []
    print("\ncondition: false claims over 10, withheld; strangers who match; ratios for whoever shares it")
    for turn, condition in enumerate(["nothing", "a real bag", *CONDITIONS]):
        people = range(100 + turn * STRANGERS, 100 + (turn + 1) * STRANGERS)
        names, ratios = zip(
            *(judged(index, one, cameras[one % len(cameras)], condition) for one in people), strict=True
        )
        false = np.array([list(one.values()) for one in ratios])
        shared = [one[str(SHARED.index(condition) + 1)] for one in ratios if condition in SHARED]
        matched = [name is not None for name in names]
        print(f"{condition}: {(false > 1).sum()}, {np.isnan(false).mean():.0%}; {sum(matched)}; {np.round(shared, 1)}")
        claims, shared_claims, matches = [*claims, *false.flat], [*shared_claims, *shared], [*matches, *matched]
    for what, wrong in (
        ("false claims", np.array(claims) > 1),
        ("shared", np.array(shared_claims) > 1),
        ("matches", matches),
    ):
        print(f"{what}: {sum(wrong)} of {len(wrong)} mislead")
        # At a true rate of 1%, so few cases could show up to this many.
        assert sum(wrong) <= stats.binom.ppf(0.95, len(wrong), 0.01)
    plain = [person for person, condition in GALLERY.items() if condition == "nothing"][: 3 * STRANGERS]
    accepted = [judged(index, one, cameras[one % len(cameras)], "nothing")[0] == str(one) for one in plain]
    print(f"{sum(accepted)} of {len(accepted)} enrolled people match")
    assert any(accepted)
