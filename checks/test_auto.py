"""The default method's decisions and likelihood ratios, and its ranks on the simulated tunnel sets."""

import numpy as np

from gaitprint import ReadOptions, evaluate, read_rig

FLOORS = {
    ("tunnel-slow", "cameras"): {"straight": 0.98, "veer": 0.97, "turn": 0.95},
    ("tunnel-brisk", "cameras-rough"): {"straight": 0.96, "veer": 0.95, "turn": 0.85},
}


def test_ranks_and_ratios_against_a_3d_gallery(tunnel):
    ((cameras, floors),) = [(cameras, floors) for (name, cameras), floors in FLOORS.items() if name == tunnel.name]
    options, exact = ReadOptions(rig=read_rig(tunnel / "rig.toml")), cameras == "cameras"
    evaluation = evaluate(tunnel, options=options, cameras=read_rig(tunnel / f"{cameras}.toml"), evidence=exact)
    rank1 = {result.condition: result.rank1.value for result in evaluation.results}
    print(f"\n{tunnel.name}, {cameras}, auto:", ", ".join(f"{path} {rate:.1%}" for path, rate in rank1.items()))
    assert {path: rate for path, rate in rank1.items() if rate < floors[path]} == {}
    if exact:
        total = evaluation.totals["auto"]
        print(f"Cllr {total.evidence.cllr:.3f} with {total.people} people")
        # A small reference supports only weak ratios.
        assert total.evidence.cllr < (0.2 if total.people >= 30 else 0.35)
        if total.people >= 30:
            accepted, refused = total.evidence.enrolled_accepted, total.evidence.strangers_refused
            print(f"with half enrolled: accepted {accepted:.1%}, strangers refused {refused:.1%}")
            assert accepted >= 0.75 and refused >= 0.97


def test_casia_c_with_half_of_the_people_left_out(unpacked):
    results = evaluate(unpacked("casia-c", "GaitDatasetC-silh"), evidence=True).results
    plain = [result for result in results if result.condition != "bag"]
    accepted, refused, cllr = (
        np.average([getattr(result.evidence, figure) for result in plain], weights=[result.probes for result in plain])
        for figure in ("enrolled_accepted", "strangers_refused", "cllr")
    )
    print(f"\nCASIA-C without bags: accepted {accepted:.1%}, strangers refused {refused:.1%}, Cllr {cllr:.3f}")
    assert accepted >= 0.85 and refused >= 0.98 and cllr < 0.15
    assert max(result.evidence.cllr for result in results) < 1


def test_hard_footage_gives_ratios_that_are_better_than_none(data):
    results = evaluate(data / "kth/walks.csv", options=ReadOptions(segmenter="background"), evidence=True).results
    costs = {result.condition: round(result.evidence.cllr, 3) for result in results}
    print(f"\nKTH, Cllr: {costs}")
    assert all(cost < 1 for cost in costs.values())
