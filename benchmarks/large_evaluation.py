"""A made-up set of CASIA-B's size and layout, from PNG files."""

import os
import tempfile
from itertools import product

import numpy as np

from benchmarks.harness import Timing, command
from benchmarks.inputs import made
from gaitprint.formats.pictures import write_picture
from gaitprint.simulation import side_walk

WALKS = [f"nm-0{number}" for number in range(1, 7)] + ["bg-01", "bg-02", "cl-01", "cl-02"]
FRAMES = 60


def write_set(folder, people):
    """Every walk is another choice of its person's 320x240 frames, which are hard links to spare the disk."""
    random = np.random.default_rng(0)
    for person in range(1, people + 1):
        walk, pictures = side_walk(900 + person), folder / f"frames/{person}"
        pictures.mkdir(parents=True)
        for frame in range(FRAMES + 10):
            write_picture(pictures / f"{frame}.png", walk.silhouettes.mask(frame, walk.frame_size) * np.uint8(255))
        for name, view in product(WALKS, range(0, 181, 18)):
            (target := folder / f"set/{person:03}/{name}/{view:03}").mkdir(parents=True)
            for frame in random.choice(FRAMES + 10, FRAMES, replace=False):
                os.link(f"{pictures}/{frame}.png", f"{target}/{person:03}-{name}-{view:03}-{frame:03}.png")


def measure():
    arguments = [
        "evaluate",
        made("casia-b-124", lambda path: write_set(path, 124)) / "set",
        "--protocol",
        "casia-b-all",
    ]
    with tempfile.TemporaryDirectory() as cache:
        for state in f"from {FRAMES} PNG files each", "cached":
            seconds, megabytes = command(*arguments, GAITPRINT_CACHE=cache)
            yield Timing(f"`evaluate` 13,640 walks, {state}", seconds, megabytes=megabytes)
