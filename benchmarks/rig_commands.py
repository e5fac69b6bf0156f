"""Calibrated cameras. At x1 a rig has 12 cameras at 640x480 and one 3 s walk, a 3D gallery has 12 people, and a
calibration has 12 photos or points, or four passes. At x10 each is ten times that, but `identify` keeps its clip.
"""

from functools import partial

import cv2
import numpy as np

import gaitprint
from benchmarks.inputs import FIRST_PERSON, hull_gallery, made
from benchmarks.interfaces import SIZES, scratch, timed, workbench
from benchmarks.scale import turning
from gaitprint.formats.pictures import write_picture
from gaitprint.simulation import Route, perform, probe_cameras, tunnel_rig, write_clip, write_rig_masks
from tests.geometry.test_board_calibration import CHESS, around, photo
from tests.motion.test_self_calibration import CAMERA, SQUARE


def measure():
    with scratch() as files:
        gaitprint.write_rig(rig_file := files.new(".toml"), tunnel_rig())
        for size in SIZES:
            walks = [made(f"rig-{number}", partial(write_walk, number)) for number in range(size)]
            with workbench(files.copy(gallery := files.measured(hull_gallery(size)))) as page:
                yield from identifying(files, size, gallery, page)
                yield enrolling(files, size, walks, rig_file, page)
            yield from calibrating(files, size)
        yield from without_sizes(files, walks[0], rig_file)


def write_walk(take, folder):
    write_rig_masks(folder, perform(1, take, route=Route(90, 4)), tunnel_rig())


def identifying(files, size, gallery, page):
    gaitprint.write_rig(camera_file := files.new(".toml"), (camera := probe_cameras()[0],))
    clip = made("turning.mkv", lambda path: write_clip(path, turning(FIRST_PERSON), camera, colour=False, fps=30))
    yield timed(
        "`identify --camera`",
        size,
        lambda: ["identify", gallery, clip, "--camera", camera_file],
        lambda: gaitprint.identify(gallery, clip, options=gaitprint.ReadOptions(camera=camera)),
        lambda: page.compare(clip, camera=camera_file),
    )
    yield timed(
        "`identify` in 3D, estimating the camera",
        size,
        lambda: ["identify", gallery, clip],
        lambda: gaitprint.identify(gallery, clip),
        lambda: page.compare(clip),
    )


def enrolling(files, size, walks, rig_file, page):
    options = gaitprint.ReadOptions(rig=gaitprint.read_rig(rig_file))
    return timed(
        "`enroll --rig`",
        size,
        lambda: ["enroll", files.new(), "new", *walks, "--rig", rig_file, "--confirm"],
        lambda: gaitprint.enroll(files.new(), "new", walks[0], options=options),
        lambda: page.enrol("new", walks[0], rig_file),
        only_command_if_large=True,
    )


def write_photos(count, folder):
    random = np.random.default_rng(0)
    folder.mkdir()
    for number in range(count):
        camera = around(random.uniform(0, 360), height_m=random.uniform(0.7, 1.8), aside=random.uniform(-0.15, 0.15))
        write_picture(folder / f"{number}.png", photo(CHESS, camera))


def write_side_of_square(number, path):
    write_clip(path, perform(1, number // 4, route=SQUARE[number % 4]), CAMERA, colour=False, fps=15)


def calibrating(files, size):
    new, photos = partial(files.new, ".toml"), made(f"photos-x{size}", partial(write_photos, 12 * size))
    yield timed(
        "`calibrate board`",
        size,
        lambda: ["calibrate", "board", photos, "--corners", "7x4", "--out", new()],
        lambda: gaitprint.calibrate_from_board([photos], new(), CHESS),
        peer="OpenCV alone, without start-up",
        peer_call=lambda: opencv_calibration(photos),
    )
    clips = [made(f"square-{number}.mp4", partial(write_side_of_square, number)) for number in range(4 * size)]
    yield timed(
        "`calibrate walker`, one camera",
        size,
        lambda: ["calibrate", "walker", *clips, "--height", 1.75, "--out", new()],
        lambda: gaitprint.calibrate_from_walker(clips, new(), height_m=1.75),
    )


def without_sizes(files, walk, rig_file):
    random, new, camera = np.random.default_rng(0), partial(files.new, ".toml"), probe_cameras()[2]
    places_m = random.uniform((-1, -1, 0), (1, 1, 1.8), (12, 3))
    table = np.hstack([camera.project(places_m) + random.normal(0, 0.5, (len(places_m), 2)), places_m])
    np.savetxt(points := files.new(".csv"), table, "%.4f", ",", header="u,v,x,y,z", comments="")
    options = gaitprint.ReadOptions(rig=gaitprint.read_rig(rig_file))
    for job, arguments, call in (
        (
            "`calibrate points`",
            lambda: ["calibrate", "points", points, "--size", "{}x{}".format(*camera.size), "--out", new()],
            lambda: gaitprint.calibrate_from_points(points, new(), size=camera.size),
        ),
        (
            "`calibrate convert`",
            lambda: ["calibrate", "convert", rig_file, "--out", new()],
            lambda: gaitprint.convert_calibration([rig_file], new()),
        ),
        (
            "`calibrate check`",
            lambda: ["calibrate", "check", rig_file, "--out", files.new()],
            lambda: gaitprint.check_calibration(rig_file, out=files.new()),
        ),
        (
            "`reconstruct`",
            lambda: ["reconstruct", walk, "--rig", rig_file, "--out", files.new()],
            lambda: gaitprint.reconstruct(walk, files.new(), options),
        ),
    ):
        yield timed(job, 1, arguments, call)


def opencv_calibration(photos):
    pictures, until = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in photos.iterdir()], (3, 30, 0.01)
    found = ((picture, *cv2.findChessboardCorners(picture, (7, 4))) for picture in pictures)
    corners = [cv2.cornerSubPix(picture, rough, (5, 5), (-1, -1), until) for picture, seen, rough in found if seen]
    cv2.calibrateCamera([np.float32(CHESS.points_m)] * len(corners), corners, pictures[0].shape[::-1], None, None)
