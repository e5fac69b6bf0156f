"""A large gallery keeps its fit. The slow twin is the same gallery, taken for a small one."""

import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

import gaitprint
from benchmarks.large_gallery import write_large_gallery
from gaitprint.gallery import fitted
from gaitprint.gallery.store import open_gallery
from gaitprint.matching.fusion import Fusion
from gaitprint.recognition import recogniser
from gaitprint.recognition.large_gallery import LargeIndex
from gaitprint.recognition.occlusion import with_legs_hidden
from gaitprint.simulation import side_walk
from tests.matching.circuits import circuit

SIZE = 600


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_large_gallery(tmp_path_factory.mktemp("large") / "g", SIZE, [side_walk(one) for one in range(6)])


@pytest.fixture
def gallery(original, tmp_path, monkeypatch):
    monkeypatch.setattr(recogniser, "FEWEST_PASSES", 0)
    return shutil.copy(original, tmp_path / "g")


@pytest.fixture
def work(monkeypatch):
    """How many passes were learnt from, and how many projected."""
    counts = {"learn": 0, "project": 0}

    def counting(stage, place):
        def counted(*arguments):
            counts[stage] += len(arguments[place])
            return real(*arguments)

        real = getattr(Fusion, stage)
        monkeypatch.setattr(Fusion, stage, counted)

    counting("learn", 1)
    counting("project", 2)
    return counts


def kept_as_unkept(gallery, walk, **options):
    """The result from the kept fit, after comparing it with a fit that is made anew."""
    (quick,) = gaitprint.identify(gallery, walk, top=SIZE, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recogniser, "FEWEST_PASSES", SIZE * 2)
        (slow,) = gaitprint.identify(gallery, walk, top=SIZE, **options)
    assert (type(quick.comparison.index), isinstance(slow.comparison.index, LargeIndex)) == (LargeIndex, False)
    scores = [{one.name: one.score for one in result.candidates} for result in (quick, slow)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)
    assert (quick.decision, quick.notices) == (slow.decision, slow.notices)
    assert quick.support.regions == pytest.approx(slow.support.regions, abs=1e-4)
    indexes = [result.comparison.index for result in (quick, slow)]
    assert indexes[0].spread.deviation == pytest.approx(indexes[1].spread.deviation, rel=1e-4)
    assert indexes[0].conditions.tobytes() == indexes[1].conditions.tobytes()
    assert [one.key for one in indexes[0].known] == [one.key for one in indexes[1].known]
    return quick


def rows(gallery, query):
    with open_gallery(gallery) as store:
        return store.database.rows(query)


def learnt_from(gallery):
    names = "SELECT name FROM fitted_on JOIN recordings ON recordings.id = pass_id JOIN people ON people.id = person_id"
    return {name for (name,) in rows(gallery, names)}


def test_results_are_the_same_after_every_kind_of_change(gallery):
    probe = side_walk(50, 1)
    kept_as_unkept(gallery, probe)
    taught = sorted(learnt_from(gallery))
    others = sorted({f"p{number}" for number in range(1, SIZE // 4)} - set(taught))
    gaitprint.enroll(gallery, "new", side_walk(50))
    gaitprint.enroll(gallery, taught[2], circuit(51, "one square"), confirm=True)
    gaitprint.forget(gallery, others[0])
    gaitprint.rename(gallery, others[1], others[2], merge=True)
    assert kept_as_unkept(gallery, probe).candidates[0].name == "new"
    gaitprint.rename(gallery, taught[0], "renamed")
    gaitprint.forget(gallery, taught[1])
    kept_as_unkept(gallery, probe, cohort=[side_walk(one) for one in range(60, 64)])
    kept_as_unkept(gallery, circuit(51, "one figure of eight")[0])
    kept_as_unkept(gallery, probe, method="fusion:without=seen")


def test_one_change_costs_one_block_and_no_write(gallery, work):
    gaitprint.Identifier(gallery)
    assert work == {"learn": 256, "project": SIZE}
    gaitprint.forget(gallery, min({f"p{number}" for number in range(1, 60)} - learnt_from(gallery)))
    before = gallery.read_bytes()
    gaitprint.Identifier(gallery)
    assert (work, gallery.read_bytes() == before) == ({"learn": 256, "project": SIZE + 255 - 4}, True)


def test_forget_takes_the_person_s_vectors_and_a_model_that_learnt_from_them(gallery):
    index = gaitprint.Identifier(gallery).recogniser.index
    taught = min(learnt_from(gallery))
    other = min(set(index.people) - learnt_from(gallery))
    traces = [
        row.tobytes()[:64] for row in index.scorer.of_stretches._vectors["band 0"][np.array(index.owners) == other]
    ]
    assert any(trace in gallery.read_bytes() for trace in traces)
    gaitprint.forget(gallery, other)
    assert not any(trace in gallery.read_bytes() for trace in traces)
    assert rows(gallery, "SELECT count(*) FROM fitted_blocks") == [(3,)]
    gaitprint.forget(gallery, taught)
    assert rows(gallery, "SELECT method FROM fitted_blocks UNION SELECT method FROM fitted_on") == []


def test_nothing_is_kept_if_someone_was_erased_meanwhile(gallery, monkeypatch):
    def erasing_first(*arguments):
        gaitprint.forget(gallery, "p2")
        write_cache(*arguments)

    write_cache = fitted.write_cache
    monkeypatch.setattr(fitted, "write_cache", erasing_first)
    index = gaitprint.Identifier(gallery).recogniser.index
    assert rows(gallery, "SELECT method FROM fitted_blocks") == []
    with pytest.raises(gaitprint.InputError, match="erased or changed"):
        list(index.known)


def test_a_gallery_that_cannot_be_written_serves(gallery, monkeypatch):
    connect, before = sqlite3.connect, gallery.read_bytes()
    monkeypatch.setattr(sqlite3, "connect", lambda address, **more: connect(address.replace("=rw", "=ro"), **more))
    kept_as_unkept(gallery, side_walk(1, 1))
    assert gallery.read_bytes() == before


def test_hidden_legs_and_unusable_walks_are_treated_as_in_a_small_gallery(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(recogniser, "FEWEST_PASSES", 0)
    for person in range(5):
        gaitprint.enroll(tmp_path / "g", f"p{person}", side_walk(person))
    with open_gallery(tmp_path / "g") as store:
        scrap = side_walk(9).take(slice(2))
        store.add("scrap", [replace(scrap, origin=gaitprint.Origin("scrap"))], gaitprint.ReadOptions())
    result = kept_as_unkept(tmp_path / "g", with_legs_hidden(side_walk(2, 1), 0.2))
    assert result.comparison.index.extractor.hidden > 0.1
    assert caplog.text.count("can use none of their walks: scrap") == 2
