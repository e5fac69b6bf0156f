from contextlib import nullcontext
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from gaitprint.api.calibrate import calibrate_from_board
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError, UsageError
from gaitprint.formats.board_footage import board_footage
from gaitprint.formats.cameras import write_rig
from gaitprint.formats.pictures import write_picture
from gaitprint.formats.video_writer import write_video
from gaitprint.geometry.calibration.boards import Board, BoardDetection
from gaitprint.geometry.calibration.lenses import lens_from_board
from gaitprint.geometry.calibration.poses import posed_by_board

SIZE, SQUARE_M, SQUARE_PX = (480, 360), 0.1, 48
CHESS, CHARUCO = Board((7, 4), SQUARE_M), Board((7, 4), SQUARE_M, "4x4_50")
MIDDLE = np.array([0.3, -0.15, 0])


def around(degrees, name="cam", height_m=1.1, aside=0):
    centre = MIDDLE + np.array((0.7 * np.cos(np.radians(degrees)), 0.7 * np.sin(np.radians(degrees)), height_m))
    camera = Camera.looking_at(name, SIZE, 420, centre_m=centre, target_m=np.add(MIDDLE, (aside, -aside, 0)))
    return replace(camera, distortions=np.array([-0.15, 0.03, 0, 0]))


@cache
def print_of(board):
    if not board.charuco:
        return np.kron(np.indices((5, 8)).sum(axis=0) % 2 * 255, np.ones((SQUARE_PX, SQUARE_PX))).astype(np.uint8)
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard((8, 5), 1, 0.75, markers).generateImage((8 * SQUARE_PX, 5 * SQUARE_PX))


def photo(board, camera):
    coarse = camera.resized((120, 90)).rays(np.dstack(np.meshgrid(np.arange(120), np.arange(90))))
    rays = cv2.resize(coarse, (2 * SIZE[0], 2 * SIZE[1]))
    floor_m = camera.centre_m[:2] - rays[..., :2] * camera.centre_m[2] / rays[..., 2:]
    places = (floor_m * (1, -1) / SQUARE_M + 1) * SQUARE_PX - 0.5
    sharp = cv2.remap(print_of(board), places.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=255)
    return cv2.resize(cv2.GaussianBlur(sharp, (0, 0), 1), SIZE, interpolation=cv2.INTER_AREA)


def detection(camera, points_m=CHESS.points_m, seed=0):
    return BoardDetection(
        camera.project(points_m) + np.random.default_rng(seed).normal(0, 0.1, (28, 2)), CHESS.points_m
    )


@pytest.mark.parametrize("board", [CHESS, CHARUCO])
@pytest.mark.parametrize("degrees", [10, 100, 190, 280])
def test_corners_keep_their_identity_from_every_side(board, degrees):
    seen = board.find(photo(board, around(degrees)))
    assert len(seen.pixels) >= 20
    assert seen.pixels == pytest.approx(around(degrees).project(seen.points_m), abs=0.4)


def test_a_lens_from_a_video(tmp_path):
    views = [photo(CHESS, around(55 * n, height_m=0.7 + 0.1 * n, aside=0.1 * (n % 3 - 1))) for n in range(7)]
    write_video(tmp_path / "door.mp4", views, 4)
    (result,) = calibrate_from_board([tmp_path / "door.mp4"], tmp_path / "lens.toml", CHESS)
    assert (result.camera.name, result.observations) == ("door", 7)
    assert result.camera.matrix == pytest.approx(around(0).matrix, abs=2)
    assert result.error_px < 0.2


def test_a_fisheye_lens_and_a_blurred_view(caplog):
    views = [replace(around(40 * n, height_m=0.3 + 0.12 * n, aside=0.2 * (n % 3 - 1)), fisheye=True) for n in range(9)]
    detections = [detection(view, seed=seed) for seed, view in enumerate(views)]
    detections[3].pixels[::2] += 3
    lens = lens_from_board(detections, SIZE, "wide", fisheye=True)
    assert lens.fisheye
    assert lens.matrix == pytest.approx(views[0].matrix, abs=2)
    assert "left out 1 view" in caplog.text


def test_a_board_that_never_tilts_gives_no_lens():
    with pytest.raises(InputError, match=r"faces the same way|don't fix"):
        lens_from_board([detection(around(0), seed=seed) for seed in range(5)], SIZE, "still")


def test_poses_from_one_photo_each_of_a_board_on_the_floor(tmp_path):
    rig = [around(120 * n + 20, f"cam{n}") for n in range(3)]
    write_rig(tmp_path / "lenses.toml", [replace(c, rotation=np.eye(3), translation_m=np.zeros(3)) for c in rig])
    for camera in rig:
        write_picture(tmp_path / f"{camera.name}.png", photo(CHESS, camera))
    options = {"poses": True, "lenses": tmp_path / "lenses.toml"}
    for result, camera in zip(
        calibrate_from_board([tmp_path], tmp_path / "rig.toml", CHESS, **options), rig, strict=True
    ):
        assert result.camera.centre_m == pytest.approx(camera.centre_m, abs=0.003)
    with pytest.raises(UsageError, match="half turn"):
        calibrate_from_board([tmp_path], tmp_path / "other.toml", Board((6, 4), 0.1), **options)
    with pytest.raises(InputError, match="no board of 8x5"):
        calibrate_from_board([tmp_path], tmp_path / "other.toml", Board((8, 5), 0.1), **options)


def test_a_camera_that_misses_the_floor_is_chained_through_its_neighbour():
    rig, random = [around(70 * n, f"cam{n}") for n in range(3)], np.random.default_rng(0)
    moved = [CHESS.points_m @ cv2.Rodrigues(random.normal(0, 0.2, 3))[0] + random.normal(0, 0.1, 3) for _ in range(11)]
    places, instants = [CHESS.points_m, *moved], [range(6), range(1, 12), range(6, 12)]
    seen = [{at: detection(c, places[at], at + 20 * n) for at in instants[n]} for n, c in enumerate(rig)]
    for (found, error_px), camera in zip(posed_by_board(rig, seen), rig, strict=True):
        assert found.centre_m == pytest.approx(camera.centre_m, abs=0.003)
        assert error_px < 0.16
    with pytest.raises(InputError, match="cam2: it sees the board neither"):
        posed_by_board(rig[::2], seen[::2])
    with pytest.raises(InputError, match="disagrees"):
        posed_by_board(rig, [*seen[:2], {at - 1: view for at, view in seen[2].items()}])


@pytest.mark.parametrize(
    ("files", "cameras"),
    [
        (["left01.jpg", "left02.jpg", "right01.jpg"], {"left": 2, "right": 1}),
        (["a/IMG_1.jpg", "a/IMG_2.jpg", "b/1.png"], {"a": 2, "b": 1}),
        (["cam1_01.png", "cam1_02.png", "cam2_01.png"], {"cam1": 2, "cam2": 1}),
        ([f"int_cam01_img/cam01_0{n}_int.jpg" for n in (1, 2, 3)], {"cam01": 3}),
        (["cam01_01_int.jpg", "cam01_02_int.jpg", "cam02_01_int.jpg"], {"cam01": 2, "cam02": 1}),
        (["cam01_ext.png", "cam02_ext.png"], {"cam01": 1, "cam02": 1}),
        (["01_left.png", "02_left.png", "01_right.png"], {"left": 2, "right": 1}),
        (["shot1_cam1.png", "shot2_cam1.png", "shot1_cam2.png"], {"cam1": 2, "cam2": 1}),
        (["1_01.png", "1_02.png", "2_01.png"], {"1": 2, "2": 1}),
        (["a/board_1_640x480.png", "a/board_2_640x480.png"], {"a": 2}),
        (["a/WIN_20240501_12_03_59_Pro.jpg", "a/WIN_20240501_12_04_59_Pro.jpg"], {"a": 2}),
        (["a/board.jpg", "a/board (2).jpg", "a/board (3).jpg"], {"a": 3}),
        (
            ["cam1/board.avi", "cam2/board.avi", "cam3.mp4", "cam4.mp4"],
            dict.fromkeys(["cam1", "cam2", "cam3", "cam4"], 1),
        ),
    ],
)
def test_footage_is_sorted_by_camera(tmp_path, files, cameras):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert {footage.name: len(footage.paths) for footage in board_footage([tmp_path])} == cameras


@pytest.mark.parametrize(("square_m", "fixes_floor"), [(0.15, True), (0.015, False)])
def test_a_board_that_is_too_small_to_fix_the_floor_is_refused(square_m, fixes_floor):
    camera = Camera.looking_at("far", (640, 480), 500, centre_m=(1, -3, 2.2), target_m=(0, 0, 0))
    points_m, lens = Board((9, 6), square_m).points_m, replace(camera, rotation=np.eye(3), translation_m=np.zeros(3))
    for seed in range(5):
        pixels = camera.project(points_m) + np.random.default_rng(seed).normal(0, 0.25, (len(points_m), 2))
        with nullcontext() if fixes_floor else pytest.raises(InputError, match="too small"):
            ((found, _),) = posed_by_board([lens], [{0: BoardDetection(points_m=points_m, pixels=pixels)}])
            assert found.centre_m[2] == pytest.approx(2.2, abs=0.03)
