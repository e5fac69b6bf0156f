import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from gaitprint.cli.app import app
from gaitprint.formats.cameras import read_rig, write_rig
from gaitprint.formats.footage import open_footage
from gaitprint.formats.manifest import read_manifest
from gaitprint.simulation import filmed_walk, tunnel_rig
from gaitprint.simulation.sets import SetPlan, Stage, planned_walks

SMALL = ["--people", "1", "--gallery-walks", "1", "--fps", "4"]


def simulate(out, *options):
    return CliRunner().invoke(app, ["simulate", "--out", str(out), *map(str, options)])


def test_a_side_view_set_lists_every_day_and_condition(tmp_path):
    result = simulate(
        tmp_path, *SMALL, "--days", 2, "--condition", "bag", "--condition", "slow", "--size", "160x120", "--json"
    )
    rows = read_manifest(json.loads(result.stdout)["manifest"])
    labels = [("straight", "1"), ("bag", "1"), ("slow", "1"), ("bag", "2"), ("slow", "2")]
    assert [(row.condition, row.day) for row in rows] == labels
    with open_footage(rows[1].path) as footage:
        assert (footage.size, next(footage.frames()).chroma is None) == ((160, 120), False)


def test_a_tunnel_has_folders_to_enrol_and_probes_that_name_their_camera(tmp_path):
    assert simulate(tmp_path, *SMALL, "--layout", "tunnel", "--masks", "--size", "160x120").exit_code == 0
    gallery, *probes = read_manifest(tmp_path / "walks.csv")
    assert sorted(path.stem for path in gallery.path.iterdir()) == [c.name for c in read_rig(tmp_path / "rig.toml")]
    assert [row.camera for row in probes] == [camera.name for camera in read_rig(tmp_path / "cameras.toml")]
    assert all(row.path.is_file() and row.recording == probes[0].recording != gallery.recording for row in probes)


def test_people_walk_where_the_users_rig_looks():
    rig = tuple(
        replace(c, translation_m=c.translation_m - c.rotation @ (20, -7, 0)) for c in tunnel_rig((160, 120))[4:]
    )
    rig = tuple(camera.resized((640, 480)) for camera in rig)
    stage = Stage.around(rig)
    assert stage.route.middle_m == pytest.approx((20, -7), abs=0.3)
    walk = next(planned_walks(SetPlan())).performed(stage)
    assert np.median([len(filmed_walk(walk, camera, fps=10)) for camera in rig]) > 9 * walk.duration_s > 25


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [({"name": "../x"}, 2, "can't name a file"), ({"translation_m": np.array([0, 800, 5000])}, 1, "millimetres")],
)
def test_an_unusable_rig_writes_nothing(tmp_path, change, status, cause):
    write_rig(tmp_path / "rig.toml", [replace(tunnel_rig()[0], **change)])
    result = simulate(tmp_path / "set", "--camera", tmp_path / "rig.toml")
    assert (result.exit_code, cause in result.stderr, (tmp_path / "set").exists()) == (status, True, False)


@pytest.mark.parametrize("options", [["--people", 0], ["--condition", "hop"], ["--fps", "nan"], ["--size", "big"]])
def test_wrong_usage(tmp_path, options):
    assert simulate(tmp_path, *options).exit_code == 2


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "walks.csv").write_text("mine")
    assert simulate(tmp_path).exit_code == 1
    assert (tmp_path / "walks.csv").read_text() == "mine"
