"""Large 2D galleries, made up of blends of 30 simulated people, with walks of full size. The probe is a mask video."""

from dataclasses import replace

import gaitprint
from benchmarks.harness import Timing, best_seconds, command
from benchmarks.inputs import mask_clip, side_walks
from benchmarks.interfaces import scratch
from benchmarks.large_gallery import write_large_gallery
from gaitprint.simulation import Route, perform


def turning(person):
    return perform(person, 1, route=replace(Route.of_kind("veer", heading_deg=90), length_m=4))


def measure():
    walks = side_walks(range(800, 830))
    for size in 10_000, 100_000:
        with scratch() as files:
            yield from on_gallery(write_large_gallery(files.new(), size, walks), f"{size:,} walks", walks[0])


def when_open(identifier, probe):
    return best_seconds(lambda: identifier.identify(probe.take(slice(None))), 1)


def on_gallery(path, walks, probe):
    def row(job, *arguments, runs=1, note=""):
        seconds, megabytes = min(command(*arguments) for _ in range(runs))
        return Timing(job, seconds, note=note, megabytes=megabytes)

    search = ["identify", path, mask_clip(1, 1)]
    yield row(f"the first `identify` against {walks}, which keeps the fit", *search)
    yield row(f"`identify` against {walks}", *search, runs=3, note=f"the file has {path.stat().st_size / 1e9:.2f} GB")
    yield Timing("the same in an open `Identifier`", when_open(gaitprint.Identifier(path), probe))
    yield row("`enroll` one more", "enroll", path, "new", mask_clip(1))
    yield row("`identify` after that", *search)
    yield row(f"`forget` among {walks}", "forget", path, "p777", "--yes")
    yield row("`identify` after that", *search)
