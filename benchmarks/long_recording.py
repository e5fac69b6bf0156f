"""The person segmenter's memory over ten minutes of simulated 1080p."""

import tempfile
from pathlib import Path

from benchmarks.harness import Timing, command
from benchmarks.real_footage import small_gallery
from benchmarks.segmentation import FPS, write_loop, write_pass


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        gallery, once, clip = (Path(scratch, name) for name in ("gallery", "1.mp4", "2.mp4"))
        write_loop(clip, once, round(600 * FPS / write_pass(once)))
        seconds, megabytes = command("identify", small_gallery(gallery), clip, "--follow", "--segmenter", "person")
        yield Timing("`identify --follow` with `person`, ten minutes of 1080p", seconds, megabytes=megabytes)
