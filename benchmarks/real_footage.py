"""`identify` with background subtraction on real footage, which GAITPRINT_DATA names, beside OpenCV's MOG2."""

import os
import subprocess
import sys
import tempfile
from itertools import chain, cycle, islice
from pathlib import Path

import cv2

from benchmarks.harness import Timing, command, once
from benchmarks.segmentation import opencv_masks
from gaitprint import enroll
from gaitprint.formats.footage import open_footage
from gaitprint.formats.video_writer import write_video
from gaitprint.simulation import side_walk

KTH_FPS, VGA, FULL_HD = 25, (640, 480), (1920, 1080)


def enlarged(path, sources, size, seconds, fps=KTH_FPS):
    """So many seconds of the sources, one after another and again, at another size."""

    def pictures(source):
        with open_footage(source) as footage:
            yield from (cv2.resize(frame.rgb(), size, interpolation=cv2.INTER_CUBIC) for frame in footage.frames())

    write_video(path, islice(chain.from_iterable(map(pictures, cycle(sources))), seconds * fps), fps)
    return path


def small_gallery(path):
    for person in range(1, 13):
        enroll(path, f"p{person:02}", side_walk(person))
    return path


def identify(gallery, clip, **environment):
    return command("identify", gallery, clip, "--segmenter", "background", **environment)


def beside_mog2(job, gallery, clip):
    seconds, megabytes = min(identify(gallery, clip) for _ in range(3))
    return Timing(job, seconds, "OpenCV MOG2 masks alone", once(lambda: opencv_masks(clip)), megabytes=megabytes)


def measure():
    if not (data := os.environ.get("GAITPRINT_DATA")):
        return
    kth = {scene: Path(data, f"kth/person07_{code}.mp4") for scene, code in (("outdoors", "d1"), ("indoors", "d4"))}
    with tempfile.TemporaryDirectory() as scratch:
        gallery, clip = small_gallery(Path(scratch, "gallery")), Path(scratch, "clip.mp4")
        imports = min(once(lambda: subprocess.check_call([sys.executable, "-c", "import av, cv2"])) for _ in range(3))
        for scene, source in kth.items():
            enlarged(clip, [source], VGA, 5)
            seconds, megabytes = min(identify(gallery, clip) for _ in range(5))
            note = f"{seconds - imports:.2f} s more than importing NumPy, PyAV and OpenCV"
            yield Timing(f"`identify`, 5 s of KTH {scene} at 640x480", seconds, note=note, megabytes=megabytes)
        unprepared, prepared = ({"NUMBA_CACHE_DIR": str(Path(scratch, name))} for name in "ab")
        note = f"`setup` takes {command('setup', '--offline', **prepared)[0]:.0f} s"
        cold = identify(gallery, clip, **unprepared)[0]
        yield Timing(
            "the first one after `setup`", identify(gallery, clip, **prepared)[0], note=note, cold_seconds=cold
        )
        for scene, source in kth.items():
            yield beside_mog2(f"`identify`, 50 s of KTH {scene} at 640x480", gallery, enlarged(clip, [source], VGA, 50))
        enlarged(clip, [kth["outdoors"]], FULL_HD, 20)
        yield beside_mog2("`identify`, 20 s of KTH outdoors at 1080p", gallery, clip)
        for name, what in (("cctv-wide", "34 s of CCTV at 640x480"), ("hall-a", "3 s of a hall at 960x540")):
            yield beside_mog2(f"`identify`, {what}", gallery, Path(data, f"real-clips/{name}.mp4"))
