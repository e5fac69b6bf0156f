from dataclasses import replace

import numpy as np
import pytest

from gaitprint.matching.bands.matcher import Bands
from gaitprint.matching.fusion import Fusion
from gaitprint.matching.registry import get_matcher
from gaitprint.motion.network import REGIONS
from tests.matching.test_bands import PEOPLE, recognised, redrawn, scorer, scores, walk

FUSION = Fusion()


def test_it_is_auto_and_takes_the_options_of_bands():
    assert get_matcher("auto:without=motion") == Fusion(without=("motion",))


@pytest.mark.parametrize("conditions", [{"heading_deg": 180}, {"bag": True}, {"day": 1}, {"fps": 6}], ids=str)
def test_nothing_is_lost_where_bands_is_strong(conditions):
    assert recognised([walk(person, 1, **conditions) for person in PEOPLE], FUSION) == len(PEOPLE)


def test_it_reaches_further_across_views_than_bands():
    probes = [walk(person, 1, heading_deg=50) for person in PEOPLE]
    assert recognised(probes, FUSION) > recognised(probes, Bands())


def test_cadence_counts_across_views_only_and_a_wrong_rate_costs_little():
    def added(probe):
        return (scores([probe], FUSION) - scores([probe], Fusion(without=("cadence",))))[0, 0]

    frontal = walk(1, 1, heading_deg=90)
    assert added(frontal) > 0.05 > abs(added(replace(frontal, times=2 * frontal.times)))
    assert added(walk(1, 1)) == added(replace(frontal, times=25 * frontal.times, timed=False)) == 0


def test_a_loaded_region_speaks_neither_for_nor_against_anyone():
    plain, loaded = (scorer(FUSION).explain(FUSION.probe_signature(walk(1, 1, bag=bag)), 0) for bag in (False, True))
    assert list(loaded.regions) == list(REGIONS)
    assert abs(loaded.regions["chest"]) < 0.1 * plain.regions["chest"]
    assert loaded.regions["knees and shins"] > 0.5 * plain.regions["knees and shins"] > 0


def test_a_hidden_region_drops_out():
    _, top, _, bottom = np.median(walk(2, 1).silhouettes.boxes, axis=0)
    rail = slice(int(top + 0.35 * (bottom - top)), int(top + 0.53 * (bottom - top)))

    def behind_a_rail(mask, _):
        mask[rail] = 0
        return mask

    hidden = redrawn(walk(2, 1), behind_a_rail)
    plain, behind = (scorer(FUSION).explain(FUSION.probe_signature(one), 1) for one in (walk(2, 1), hidden))
    assert abs(behind.regions["waist"]) < 0.1 * plain.regions["waist"]
    assert scores([hidden], FUSION).argmax() == 1
