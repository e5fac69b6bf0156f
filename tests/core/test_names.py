import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaitprint
from gaitprint.capture.folder import CaptureFolder
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.names import canonical_name, visible_name
from gaitprint.formats.manifest import read_manifest
from gaitprint.simulation import side_walk

TWINS = ["Zoë  Li", "Zoë\u00a0Li", "Zoë \u200bLi\u200b", "\ufeffZoe\u200d\u0308\u3000L\u00adi\u200e\ufe0f", "Zoë Li"]
SHAPED = [
    "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627",
    "\u0dc1\u0dca\u200d\u0dbb\u0dd3",
    "\u0d30\u0d3e\u0d2e\u0d28\u0d4d\u200d",
    "\u845b\U000e0100",
    "\U0001f469\U0001f3fd\u200d\U0001f52c",
]


def test_names_that_look_the_same_are_one():
    assert {canonical_name(name) for name in TWINS} == {"Zoë Li"}
    assert canonical_name("\u0631\u200c\u0636\u0627\u200c") == "\u0631\u0636\u0627"


@pytest.mark.parametrize("name", SHAPED)
def test_what_shapes_a_script_stays(name):
    assert canonical_name(name) == canonical_name(name.replace("\u200c", "\u200c\u200c")) == name


@pytest.mark.parametrize("name", ["", " \u00a0", "\u200b", "\u200d\u200c", "\u3164", "\u2800", "\u0301", "a\tb"])
def test_a_name_that_shows_nothing_is_refused(name):
    with pytest.raises(UsageError, match="visible"):
        canonical_name(name)


@given(st.text("".join([*TWINS, *SHAPED, "\u0654\u0627\u2764\ufe0f"])))
def test_a_stored_name_finds_itself(name):
    assert visible_name(visible_name(name)) == visible_name(name)


def test_twins_in_a_list_of_walks_are_one_subject_and_all_are_erased(tmp_path):
    listed = tmp_path / "walks.csv"
    listed.write_text("\n".join(["path,subject", *(f"a.mp4,{name}" for name in TWINS), "b.mp4,p2"]), encoding="utf-8")
    assert {row.subject for row in read_manifest(listed)} == {"Zoë Li", "p2"}
    assert CaptureFolder(tmp_path).erase("Zoë Li") == len(TWINS)
    listed.write_text("path,subject\na.mp4,\u200b\u2060", encoding="utf-8")
    with pytest.raises(InputError, match=r"line 2: subject is"):
        read_manifest(listed)


@pytest.mark.parametrize("mode", ["rw", "ro"])
@pytest.mark.parametrize(
    ("stored", "people"),
    [
        (TWINS[:2], {"Zoë Li": 4}),
        (TWINS[-2:], {"Zoë Li": 4}),
        (["\u200b", "unnamed 1"], {"unnamed 1": 2, "unnamed 2": 2}),
    ],
)
def test_twins_in_a_released_gallery(tmp_path, monkeypatch, mode, stored, people):
    path, connect = (
        Path(shutil.copy(Path(__file__).parents[1] / "gallery/released/format-1.sqlite", tmp_path)),
        sqlite3.connect,
    )
    with closing(connect(path)) as database, database:
        database.executemany("UPDATE people SET name = ? WHERE name = ?", zip(stored, ["p01", "p02"], strict=True))
    monkeypatch.setattr(
        sqlite3, "connect", lambda address, **more: connect(str(address).replace("=rw", f"={mode}"), **more)
    )
    assert {person.name: person.passes for person in gaitprint.list_people(path)} == people
    assert {one.name for one in gaitprint.identify(path, side_walk(2, 1))[0].candidates} == set(people)
    if mode == "rw" and len(people) == 1:
        assert gaitprint.forget(path, TWINS[2]).passes == 4
        assert not gaitprint.list_people(path)
        assert b"Zo" not in path.read_bytes()
