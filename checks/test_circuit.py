"""People who were enrolled from one simulated circuit before one phone, and are then seen from every azimuth.

GAITPRINT_CIRCUITS=all gives the table of docs/gallery.md. Population 0 guided the design, and this one didn't.
"""

import os

import numpy as np
import pytest

import gaitprint
from tests.matching.circuits import CIRCUITS, circuit, probe

WHOLE = os.environ.get("GAITPRINT_CIRCUITS") == "all"
POPULATION = 7
PEOPLE = range(1, 31 if WHOLE else 13)
AZIMUTHS_DEG = range(0, 360, 30 if WHOLE else 135)


def probes(person):
    """Within 15 degrees of each azimuth, and then one that turns by a right angle."""
    random = np.random.default_rng(person)
    routes = [(azimuth + random.uniform(-15, 15), 0) for azimuth in AZIMUTHS_DEG]
    routes.append((random.uniform(0, 360), random.choice([-90, 90])))
    return [probe(person, *route, seed=POPULATION) for route in routes]


@pytest.mark.parametrize("kind", list(CIRCUITS)[: None if WHOLE else 1])
def test_one_circuit_enrols_from_all_sides(tmp_path, kind):
    for person in PEOPLE:
        gaitprint.enroll(tmp_path / "g", str(person), circuit(person, kind, POPULATION))
    identifier = gaitprint.Identifier(tmp_path / "g")
    results = [[identifier.identify(one, one_person=True)[0] for one in probes(person)] for person in PEOPLE]
    right = np.array([[int(one.candidates[0].name) for one in row] for row in results]) == np.c_[PEOPLE]
    matched = np.array([[one.decision == "match" for one in row] for row in results])
    rank1 = dict(zip([*AZIMUTHS_DEG, "turning"], np.rint(100 * right.mean(axis=0)).astype(int).tolist(), strict=True))
    print(f"\n{kind}: rank-1 {rank1}, straight {right[:, :-1].mean():.1%}")
    print(f"of {right.size}, {(matched & right).sum()} rightly match, and {(matched & ~right).sum()} wrongly")
    assert right.mean() >= (0.85 if kind == "as in the guide" else 0.7)
    assert (matched & ~right).mean() <= 0.01
