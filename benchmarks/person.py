"""The person segmenter beside MediaPipe's own masks. Real clips are timed too if GAITPRINT_DATA names them.

GAITPRINT_MEDIAPIPE_PYTHON is the Python of an environment with mediapipe 0.10.14, which needs NumPy 1.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness import Timing, command
from benchmarks.real_footage import FULL_HD, enlarged, small_gallery
from benchmarks.segmentation import write_loop, write_pass

_MEDIAPIPE = """
import sys, time, cv2, mediapipe
start, capture = time.perf_counter(), cv2.VideoCapture(sys.argv[1])
with mediapipe.solutions.pose.Pose(enable_segmentation=True) as pose:
    while (picture := capture.read()[1]) is not None:
        pose.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
print(time.perf_counter() - start)
"""


def beside_mediapipe(job, gallery, clip):
    command("identify", gallery, clip, "--segmenter", "person")
    seconds, megabytes = command("identify", gallery, clip, "--segmenter", "person")
    if not (python := os.environ.get("GAITPRINT_MEDIAPIPE_PYTHON")):
        return Timing(job, seconds, megabytes=megabytes)
    peer = float(subprocess.check_output([python, "-c", _MEDIAPIPE, clip], stderr=subprocess.DEVNULL))
    return Timing(job, seconds, "MediaPipe's masks alone, without start-up", peer, megabytes=megabytes)


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        gallery, once, clip = (Path(scratch, name) for name in ("gallery", "1.mp4", "2.mp4"))
        small_gallery(gallery)
        write_pass(once)
        write_loop(clip, once, 3)
        yield beside_mediapipe("`identify` with `person`, 19 s of 1080p", gallery, clip)
        if data := os.environ.get("GAITPRINT_DATA"):
            real = Path(data, "real-clips")
            for name, sources, fps in (
                ("KTH", [Path(data, "kth/person01_d1.mp4")], 25),
                ("hand-held", [real / "slow-walk.mp4", real / "handheld-side.mp4"], 30),
            ):
                job = f"the same, 20 s of real {name} footage enlarged to 1080p"
                yield beside_mediapipe(job, gallery, enlarged(Path(scratch, f"{name}.mp4"), sources, FULL_HD, 20, fps))
            yield beside_mediapipe("the same, four real walkers, 7.8 s of 480p", gallery, real / "group-front-1.mp4")
