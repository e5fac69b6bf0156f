"""Evidence that recording conditions cannot fake, on real walks.

GAITPRINT_NAMED_PEOPLE is how many people take the suspect's place in turn. docs/evidence.md has the figures for 5.
"""

import functools
import math
import os
from collections import ChainMap
from dataclasses import replace
from itertools import chain, permutations

import numpy as np
import pytest
from scipy import stats

from gaitprint import InputError, ReadOptions, Settings, read_passes, verify
from gaitprint.evaluation.evidence import Evidence, ProbeEvidence
from gaitprint.gallery.store import open_gallery
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.decision import decide
from gaitprint.recognition.index import Index
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.passes import extract_signatures, memory_passes
from gaitprint.recognition.recogniser import Recogniser
from gaitprint.recognition.weight_of_evidence import weigh_evidence
from tests.recognition.spoiling import CONDITIONS, behind_wall, resized

NAMED_PEOPLE = int(os.environ.get("GAITPRINT_NAMED_PEOPLE", "1"))


@functools.cache
def passes(path):
    return read_passes(path, ReadOptions(fps=25) if path.is_dir() else ReadOptions(segmenter="background"))


def gallery_of(path, people):
    with open_gallery(path, create=True) as gallery:
        for person, recordings in people.items():
            for walks in recordings:
                gallery.add(person, walks, ReadOptions())
    return path


def ratio(comparison, person, without=()):
    try:
        return weigh_evidence(comparison, person, without=without).log10_lr
    except InputError:
        return math.nan


@pytest.fixture(scope="module")
def casia_c(unpacked):
    """The folders of the people who have all four normal walks."""
    return [
        path.parent
        for path in sorted(unpacked("casia-c", "GaitDatasetC-silh").glob("*/fn03"))
        if all(path.with_name(f"fn0{take}").exists() for take in range(3))
    ]


@pytest.fixture(scope="module")
def reference(casia_c, tmp_path_factory):
    people = {one.name: [passes(one / f"fn0{take}") for take in range(3)] for one in casia_c[:17]}
    return gallery_of(tmp_path_factory.mktemp("evidence") / "reference", people)


def shared_conditions(casia_c, casia_a, kth):
    """For each condition, each outsider's walk to enrol and another to question."""

    def pairs(folders, known, questioned, change=lambda walk: walk):
        return [[change(passes(one / name)[0]) for name in (known, questioned)] for one in folders]

    outsiders = casia_c[17:]
    yield "nothing", pairs(outsiders, "fn00", "fn01")
    for name, change in CONDITIONS.items():
        yield name, pairs(outsiders, "fn00", "fn01", change)
    yield "a real bag", pairs([one for one in outsiders if (one / "fb01").exists()], "fb00", "fb01")
    for name, view in ("CASIA-A's camera", "00"), ("an oblique view", "45"):
        yield name, pairs(sorted(casia_a.iterdir()), f"{view}_1", f"{view}_3")
    videos = map(passes, sorted(kth.glob("*_d1.mp4")))
    # Nothing but the masks themselves gives this camera away.
    yield (
        "KTH's camera",
        [[replace(resized(112, walk), segmenter="masks") for walk in (own[0], own[-1])] for own in videos],
    )


def test_no_shared_condition_makes_strangers_seem_like_a_person(data, unpacked, casia_c, reference):
    claims, matches = [], []
    print("\ncondition: false claims, over 10, withheld; strangers who match; true claims over 10, withheld")
    for turn, (condition, people) in enumerate(
        shared_conditions(casia_c, unpacked("casia-a", "GaitDatasetA-silh"), data / "kth")
    ):
        true, false, matched = [], [], []
        for named in {(turn * NAMED_PEOPLE + number) % len(people) for number in range(NAMED_PEOPLE)}:
            recogniser = Recogniser.for_person(Settings(reference), "named", people[named][:1])
            for walker, (_, clip) in enumerate(people):
                comparison = recogniser.comparison([clip])
                (true if walker == named else false).append(ratio(comparison, "named"))
                matched += [decide(comparison, 0.01)[0] == "match"] * (walker != named)
        true, false = np.array(true), np.array(false)
        print(
            f"{condition}: {len(false)}, {(false > 1).sum()}, {np.isnan(false).mean():.0%}; {sum(matched)}; "
            f"{(true > 1).mean():.0%}, {np.isnan(true).mean():.0%}"
        )
        claims, matches = [*claims, *false], [*matches, *matched]
    misleading = np.mean(np.array(claims) > 1)
    print(f"all: {len(claims)} false claims, {misleading:.2%} over 10, {np.mean(matches):.2%} of strangers match")
    # At a true rate of 1%, so few claims could show up to this many.
    most = stats.binom.ppf(0.95, len(claims), 0.01) / len(claims) if NAMED_PEOPLE < 5 else 0.01
    assert misleading <= most and np.mean(matches) <= most


@pytest.mark.parametrize("share", [0.15, 0.3])
def test_feet_that_are_hidden_in_the_clip_alone_leave_the_evidence(casia_c, reference, share):
    recogniser = Recogniser.for_search(Settings(reference))
    clips = [(one.name, one / name) for one in casia_c[:17] for name in ("fn03", "fs00") if (one / name).exists()]
    ratios = np.array([ratio(recogniser.comparison([behind_wall(share, passes(p)[0])]), name) for name, p in clips])
    print(
        f"\n{share:.0%} hidden: of {len(ratios)} true claims, {np.mean(ratios > 1):.0%} over 10, "
        f"{np.isnan(ratios).mean():.0%} withheld, least {10 ** np.nanmin(ratios):.2f}"
    )
    assert np.mean(ratios > 1) >= 0.7 and np.nanmin(ratios) >= math.log10(0.5)


def across_views(enrolled, questioned):
    """Every walk is claimed to be each person's, and is searched for with its person and without."""
    for walker in enrolled.people:
        strangers = Index(enrolled.extractor, {one: its for one, its in enrolled.known.items() if one.person != walker})
        for probe in ({one: its} for one, its in questioned.known.items() if one.person == walker):
            comparison = Comparison.of(enrolled, probe)
            (found, objection), alone = decide(comparison, 0.01), decide(Comparison.of(strangers, probe), 0.01)[0]
            right = walker in comparison.ranking(1)
            yield ProbeEvidence(
                same=[ratio(comparison, walker)],
                other=[ratio(comparison, person, [walker]) for person in strangers.people],
                accepted=[found == "match" and right],
                refused=[alone != "match" and (found != "match" or right)],
                withheld=[objection is not None],
            )


def test_evidence_across_views_is_useful_or_weak_and_never_misleads(unpacked, monkeypatch):
    # CASIA-A has ten people, so a false claim leaves eight for the reference.
    monkeypatch.setitem(vars(MODEL), "fewest_people", 8)
    folder, views, found = unpacked("casia-a", "GaitDatasetA-silh"), {}, {}
    for name, angle in ("side", "00"), ("oblique", "45"), ("frontal", "90"):
        walks = [memory_passes(passes(path), path.parent.name) for path in sorted(folder.glob(f"*/{angle}_*"))]
        views[name] = Recogniser(Settings(None), [*chain(*walks)]).index
    print("\nviews: accepted, false matches; true claims over 10, withheld; false claims over 10; Cllr, its minimum")
    for enrolled, questioned in permutations(views, 2):
        one = found[enrolled, questioned] = Evidence.of([*across_views(views[enrolled], views[questioned])])
        print(
            f"{enrolled} -> {questioned}: {one.enrolled_accepted:.0%}, {1 - one.strangers_refused:.1%}; "
            f"{one.true_claims_over_10:.0%}, {one.true_claims_withheld:.0%}; {one.false_claims_over_10:.2%}; "
            f"{one.cllr:.2f}, {one.min_cllr:.2f}"
        )
    assert max(one.false_claims_over_10 for one in found.values()) <= 0.01
    assert np.mean([one.strangers_refused for one in found.values()]) >= 0.99
    assert max(one.cllr for one in found.values()) <= 1
    assert max(found["side", "oblique"].cllr, found["oblique", "side"].cllr) < 0.6
    assert found["side", "frontal"].true_claims_withheld == found["frontal", "side"].true_claims_withheld == 1


def half_as_cohort(known, questioned):
    """Rank-1 without and with the other half of the people as the cohort, over 20 ways to halve them."""
    own = [one for person, clips in known.items() for one in memory_passes([*chain(*clips)], person)]
    everyone, random, right = Recogniser(Settings(None), own).index, np.random.default_rng(0), []
    extractor = everyone.extractor
    probes = {
        p: [extract_signatures(memory_passes(clip, probes=True), extractor) for clip in clips]
        for p, clips in questioned.items()
    }
    for enrolled in chain(*(np.array_split(random.permutation(sorted(known)), 2) for _ in range(20))):
        gallery = {one: signature for one, signature in everyone.known.items() if one.person in enrolled}
        others = [dict(ChainMap(*clips)) for person, clips in probes.items() if person not in enrolled]
        both = Index(extractor, gallery), Index(extractor, gallery, others)
        for person in enrolled:
            right += [
                [person in Comparison.of(one, clip).ranking(1) for one in both] for clip in probes.get(person, [])
            ]
    return np.mean(right, axis=0)


@pytest.mark.parametrize(
    ("name", "floor"), [("KTH indoors", 0.9), ("KTH other clothes", 0.83), ("CASIA-A oblique", 0.87)]
)
def test_a_cohort_takes_out_what_the_camera_adds(data, unpacked, name, floor):
    if name.startswith("KTH"):
        known, questioned = (
            {path.stem[:-3]: [passes(path)] for path in sorted(data.glob(f"kth/*_{day}.mp4"))}
            for day in ("d1", "d4" if name.endswith("indoors") else "d3")
        )
    else:
        people = sorted(unpacked("casia-a", "GaitDatasetA-silh").iterdir())
        known, questioned = (
            {one.name: [passes(path) for path in sorted(one.glob(f"{view}_*"))] for one in people}
            for view in ("00", "45")
        )
    alone, with_cohort = half_as_cohort(known, questioned)
    print(f"\n{name}, half of the people: rank-1 {alone:.1%}, with the others as a cohort {with_cohort:.1%}")
    assert with_cohort >= floor


def test_a_person_behind_a_low_wall_is_not_cleared(data, unpacked, tmp_path):
    people = {path.stem[:-3]: [passes(path)] for path in sorted(data.glob("kth/*_d1.mp4"))}
    clip = passes(unpacked("failing-inputs", "failing-inputs") / "wall.mp4")
    result = verify(gallery_of(tmp_path / "g", people), "person07", clip)
    print(f"\nbehind a wall, in other clothes: {result.in_words}")
    assert result.log10_lr >= math.log10(0.5) and any("left out of everyone's" in limit for limit in result.limits)
