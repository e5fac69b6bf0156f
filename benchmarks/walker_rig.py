"""A rig from a person who walks a figure of eight before three cameras: one recording at x1, and ten at x10."""

from functools import partial

import gaitprint
from benchmarks.inputs import made
from benchmarks.interfaces import SIZES, scratch, timed
from gaitprint.simulation import Route, perform, write_clip
from tests.geometry.test_walker_rig import RIG


def write_recording(take, folder):
    for camera in RIG:
        write_clip(folder / f"{camera.name}.mp4", perform(3, take, route=Route(20, 5, weave_deg=100)), camera, fps=12)


def measure():
    with scratch() as files:
        for size in SIZES:
            walks = [made(f"eight-{take}", partial(write_recording, take)) for take in range(size)]
            yield timed(
                "`calibrate walker`, a rig",
                size,
                lambda walks=walks: ["calibrate", "walker", *walks, "--out", files.new(".toml")],
                lambda walks=walks: gaitprint.calibrate_from_walker(walks, files.new(".toml")),
            )
