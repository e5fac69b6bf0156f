"""The parts of `training` that need neither PyTorch nor MakeHuman's files."""

import cv2
import numpy as np
import pytest

from gaitprint.motion.harmonics import waves
from training.batches import _change
from training.curves import AT, measured_curves
from training.filming import draw_figure


def test_curves_are_recovered_from_joints_whenever_the_stride_begins():
    strides = np.linspace(0.3, 2.3, 80)
    thigh = np.array([7, 15, 0, -3, 2, 1, -1])
    swing = np.radians(waves(strides, 3) @ thigh)
    still, down = np.zeros((80, 3)), np.column_stack([np.sin(swing), 0 * swing, -np.cos(swing)])
    places = {"pelvis": 0, "hip": 0, "heel": 0, "toe": (1, 0, 0), "neck": (0, 0, 1), "shoulder": 0, "wrist": (0, 0, -2)}
    places |= {"elbow": (0, 0, -1), "other_hip": (0, -1, 0), "other_shoulder": (0, -1, 0), "other_ankle": 0}
    joints = {name: still + place for name, place in places.items()}
    joints |= {"knee": down, "ankle": np.outer(np.cos(2 * np.pi * strides), (1, 0, 0))}
    assert measured_curves(joints, strides + 0.37)[AT["thigh"]] == pytest.approx(thigh, abs=0.01)


def test_triangles_cover_the_pixels_that_lie_inside_them():
    corners = np.random.default_rng(0).uniform(1, 38, (6, 3, 2)).astype(np.float32)
    rest = np.column_stack([corners.reshape(-1, 2), np.ones(18, np.float32)])
    pictures, materials = np.zeros((1, 40, 40), np.uint8), np.arange(1, 7, dtype=np.uint8)
    bones, shares = np.zeros((18, 3), np.uint8), np.full((18, 3), 1 / 3, np.float32)
    triangles = np.arange(18, dtype=np.uint32).reshape(6, 3)
    draw_figure(pictures, np.eye(3, 4, dtype=np.float32)[None, None], rest, bones, shares, triangles, materials)
    inside = [
        [[cv2.pointPolygonTest(triangle, (float(x), float(y)), False) > 0 for x in range(40)] for y in range(40)]
        for triangle in corners
    ]
    assert np.array_equal(pictures[0], (inside * materials[:, None, None]).max(axis=0))


def test_turning_the_harmonics_shows_the_same_stride_from_later_on():
    sources = np.random.default_rng(0).integers(-100, 100, (1, 64, 48 * 9), np.int8)
    unchanged = np.column_stack([np.arange(64), np.ones(64), np.zeros(64), np.ones(64)]).astype(np.float32)
    pictures, turns = np.zeros((1, 64, 48, 9), np.float32), np.exp(2j * np.pi * 0.2 * np.arange(1, 5))
    _change(pictures, sources, unchanged[None], turns[None].astype(np.complex64))
    first, later = waves(np.array([0.1, 0.3]), 4)
    assert pictures @ first == pytest.approx(sources.reshape(pictures.shape) @ later, abs=1.5)
