"""Simulated footage and galleries, each made once in the folder of inputs. Copy one before changing it."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import gaitprint
from benchmarks.projection import carved_walk
from benchmarks.segmentation import write_loop
from gaitprint.core.parallel import parallel_map
from gaitprint.formats.packing import pack_walk, unpack_walk
from gaitprint.simulation import Route, perform, side_camera, side_walk, write_clip

FIRST_PERSON = 700


def made(name, write):
    """The file or folder of this name, which `write(path)` makes if it is not there."""
    path = Path(os.environ["GAITPRINT_BENCHMARK_INPUTS"], name).absolute()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as unfinished:
            write(Path(unfinished, name))
            Path(unfinished, name).rename(path)
    return path


def colour_clip(size, take=3):
    """The first person at 640x480, for `size` times 5 s."""
    if size > 1:
        return made(f"colour-{take}-x{size}.mp4", lambda path: write_loop(path, colour_clip(1, take), size))
    performance = perform(FIRST_PERSON, take, route=Route(length_m=7))
    return made(f"colour-{take}.mp4", lambda path: write_clip(path, performance, side_camera((640, 480)), shadow=True))


def mask_clip(person, take=0):
    return made(
        f"masks-{person}-{take}.mkv", lambda p: write_clip(p, perform(person, take), side_camera(), colour=False)
    )


def side_walks(people):
    return _walks("side", side_walk, people)


def hull_walks(people):
    return _walks("hull", carved_walk, people)


def _walks(kind, make, people):
    def kept(person):
        path = made(f"{kind}-{person}.walk", lambda path: path.write_bytes(pack_walk(make(person))))
        return replace(unpack_walk(path.read_bytes()), origin=gaitprint.Origin(str(person)))

    return list(parallel_map(kept, people, "Simulating"))


def flat_gallery(size):
    """Of `size` times 12 people, with two walks each."""

    def write(path):
        for person in range(FIRST_PERSON, FIRST_PERSON + 12 * size):
            for take in (0, 1):
                gaitprint.enroll(path, f"p{person}", side_walk(person, take), confirm=True)

    return made(f"flat-x{size}.gallery", write)


def hull_gallery(size):
    """Of `size` times 12 people, with one 3D walk each."""

    def write(path):
        for walk in hull_walks(range(FIRST_PERSON, FIRST_PERSON + 12 * size)):
            gaitprint.enroll(path, f"p{walk.origin.name}", walk, confirm=True)

    return made(f"hulls-x{size}.gallery", write)
