from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitprint.core.camera import Camera
from gaitprint.core.errors import UsageError
from gaitprint.core.runs import Hulls, mask_runs
from gaitprint.geometry import carving
from gaitprint.geometry.carving import Carver, HullTooLargeError

SIZE, VOXEL_M = (96, 72), 0.11
GRID = np.stack(np.meshgrid(*[np.arange(-24, 24)] * 3, indexing="ij"), axis=-1).reshape(-1, 3)
LENSES = [
    {},
    {"distortions": np.array([-0.37, 0.19, 0.004, -0.003, -0.06])},
    {"distortions": np.array([-0.45, 0, 0, 0])},
    {"distortions": np.array([0.3, 0.1, 0, 0, 0.01, 0.5, 0.1, 0.02])},
    {"distortions": np.array([0.02, -0.01, 0, 0]), "fisheye": True},
]


def ring(count, radius_m=2.0, focal_px=70.0, size=SIZE):
    angles = 2 * np.pi * (np.arange(count) + 0.13) / count
    places = [
        (radius_m * np.cos(angle), radius_m * np.sin(angle), 0.5 + index % 2) for index, angle in enumerate(angles)
    ]
    return tuple(
        Camera.looking_at(f"c{i}", size, focal_px, centre_m=at, target_m=(0, 0, 0)) for i, at in enumerate(places)
    )


def ball(camera, radius_m=0.5):
    rays = camera.rays(np.stack(np.meshgrid(*map(np.arange, camera.size)), axis=-1))
    return (np.linalg.norm(np.cross(rays, camera.centre_m), axis=-1) < radius_m).astype(np.uint8)


def brute_force(rig, masks, allowed_misses, forgive_holes):
    present = [(camera, mask) for camera, mask in zip(rig, masks, strict=True) if mask is not None]
    viewers, against = np.zeros((2, len(GRID)))
    for camera, mask in present:
        weights = 1.0 - mask
        if forgive_holes:
            labels = cv2.connectedComponents(np.pad(1 - mask, 1, constant_values=1), connectivity=4)[1]
            weights[labels[1:-1, 1:-1] != labels[0, 0]] /= 2
        pixels = np.floor(camera.project((GRID + 0.5) * VOXEL_M) + 0.5)
        seen = ((pixels >= 0) & (pixels < camera.size)).all(axis=1)
        viewers += seen
        against[seen] += weights[pixels[seen, 1].astype(int), pixels[seen, 0].astype(int)]
    return GRID[(viewers >= max(2, len(present) / 2)) & (np.floor(against) <= allowed_misses)]


def carved(carver, masks):
    runs = carver.carve([None if mask is None else mask_runs(mask) for mask in masks])
    return Hulls.from_runs([runs], carver.voxel_m)


@pytest.mark.parametrize("seed", range(20))
def test_equals_brute_force_for_any_lens_mask_and_dissent(seed):
    random = np.random.default_rng(seed)
    rig = []
    for camera in ring(random.integers(7, 9)):
        lens = LENSES[random.integers(len(LENSES))]
        turn = cv2.Rodrigues(random.normal(0, 0.3, 3))[0]
        matrix = camera.matrix + np.diag([-38.0, -38, 0]) * ("fisheye" in lens)
        pose = {"rotation": turn @ camera.rotation, "translation_m": turn @ camera.translation_m}
        rig.append(replace(camera, matrix=matrix, **pose, **lens))
    masks = [ball(camera, 1.0) & (cv2.resize(random.random((18, 24)), SIZE) > 0.25) for camera in rig]
    if seed % 4 == 2:
        masks[1] = None
    allowed_misses, forgive_holes = seed % 2, seed % 4 > 1
    voxels = carved(
        Carver(rig, voxel_m=VOXEL_M, allowed_misses=allowed_misses, forgive_holes=forgive_holes), masks
    ).voxels(0)
    expected = brute_force(rig, masks, allowed_misses, forgive_holes)
    assert len(expected) > 100
    assert np.array_equal(voxels[((voxels >= -24) & (voxels < 24)).all(axis=1)], expected)


def test_a_ball_is_found_far_from_the_origin_with_no_volume_given():
    rig, shift_m = ring(8, 3.0, 300, (160, 160)), np.array([40.0, -25, 0])
    moved = [replace(camera, translation_m=camera.translation_m - camera.rotation @ shift_m) for camera in rig]
    hull = carved(Carver(moved, voxel_m=0.02), [ball(camera) for camera in rig])
    assert hull.points_m(0).mean(axis=0) == pytest.approx(shift_m, abs=0.02)
    assert hull.cell_counts[0] * 0.02**3 == pytest.approx(4 / 3 * np.pi * 0.5**3, rel=0.08)


def test_a_hole_in_one_mask_drills_no_tunnel_and_a_blank_mask_may_be_outvoted():
    rig = ring(6)
    masks = [ball(camera) for camera in rig]
    holed, blank = [masks[0].copy(), *masks[1:]], [0 * masks[0], *masks[1:]]
    holed[0][32:40, 44:52] = 0
    whole = carved(Carver(rig, voxel_m=0.04), masks)
    assert carved(Carver(rig, voxel_m=0.04), holed).cell_counts < 0.97 * whole.cell_counts
    assert np.array_equal(carved(Carver(rig, voxel_m=0.04, forgive_holes=True), holed).runs, whole.runs)
    assert carved(Carver(rig, voxel_m=0.04), blank).cell_counts < 0.01 * whole.cell_counts
    assert carved(Carver(rig, voxel_m=0.04, allowed_misses=1), blank).cell_counts >= whole.cell_counts


def test_too_many_voxels_are_refused(monkeypatch):
    monkeypatch.setattr(carving, "MOST_VOXELS", 64_000)
    with pytest.raises(HullTooLargeError, match="64,000"):
        carved(Carver(ring(4)), [np.ones(SIZE[::-1], np.uint8)] * 4)


@pytest.mark.parametrize(("count", "options"), [(1, {}), (4, {"allowed_misses": 2}), (4, {"voxel_m": 0})])
def test_senseless_settings_are_refused(count, options):
    with pytest.raises(UsageError):
        Carver(ring(count), **options)


def test_specks_on_parallel_rays_make_no_far_ghost():
    rig = ring(8)[:2]
    masks = [np.zeros(SIZE[::-1], np.uint8) for _ in rig]
    for camera, mask in zip(rig, masks, strict=True):
        column, row = camera.project(50 * (rig[0].rotation[2] + rig[1].rotation[2])).astype(int)
        mask[row - 1 : row + 2, column - 1 : column + 2] = 1
    assert [mask.sum() for mask in masks] == [9, 9]
    assert carved(Carver(rig), masks).cell_counts == 0
