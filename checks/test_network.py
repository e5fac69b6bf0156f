"""The network on real people: across CASIA-A's views, and on Weizmann's walks and other actions."""

from collections import Counter
from itertools import permutations

import numpy as np

from checks.test_side_view import half_of
from gaitprint.api.evaluate import evaluate
from gaitprint.core.errors import InputError
from gaitprint.core.reading import ReadOptions
from gaitprint.evaluation.protocols import Protocol
from gaitprint.intake.walks import read_walks
from gaitprint.matching.registry import get_matcher

VIEWS = {"side": "00_*", "oblique": "45_*", "frontal": "90_*"}


def test_across_views(unpacked):
    pairs = {f"{one} -> {other}": (VIEWS[one], VIEWS[other]) for one, other in permutations(VIEWS, 2)}
    pairs["front -> rear"] = ("90_[13]", "90_[24]")
    tests = [{"condition": name, "gallery": {"walk": g}, "probes": {"walk": p}} for name, (g, p) in pairs.items()]
    folder, rates = unpacked("casia-a", "GaitDatasetA-silh"), {"auto": [], "bands": []}
    for result in evaluate(folder, methods=list(rates), protocol=Protocol(test=tests)).results:
        halves = (f"{name} {part.rank1.value:.0%} of {part.probes}" for name, part in result.grouped(half_of).items())
        print(result.method, result.condition, *halves, sep=", ")
        rates[result.method].append(result.rank1.value)
    assert np.mean(rates["auto"]) > max(0.6, np.mean(rates["bands"]) + 0.1)
    assert rates["auto"][-1] >= 0.9, "from the front to the rear"


def test_only_walks_are_ranked(unpacked):
    ranked, clips = Counter(), sorted(unpacked("weizmann", "weizmann").iterdir())
    for clip in clips:
        try:
            get_matcher("auto").signature(read_walks(clip, ReadOptions(fps=25))[0])
        except InputError:
            continue
        ranked[clip.name.partition("-")[2]] += 1
    print(f"\nWeizmann, ranked of {len(clips)} clips: {dict(ranked)}")
    assert ranked.pop("walk") == len(clips) / 10
    assert ranked.total() <= 0.1 * 0.9 * len(clips)
