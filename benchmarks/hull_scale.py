"""Many probes, and many people, in 3D. Most people are reshaped copies of 30 simulated ones."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import gaitprint
from benchmarks.evaluation import in_fresh_process, peak_megabytes
from benchmarks.harness import Timing, best_seconds, command, once
from benchmarks.inputs import hull_walks
from benchmarks.projection import numpy_splat, surface_points_m
from benchmarks.scale import turning
from gaitprint.matching.fit.matcher import HullFit
from gaitprint.simulation import filmed_walk, probe_cameras, write_clip

PEOPLE = range(700, 730)


def measure():
    yield from many_probes(walks := hull_walks(PEOPLE))
    yield in_fresh_process(hull_gallery, [HullFit().signature(walk) for walk in walks])


def many_probes(walks):
    with tempfile.TemporaryDirectory() as name:
        folder, camera = Path(name), probe_cameras()[0]
        gaitprint.write_rig(folder / "camera.toml", (camera,))
        for person, walk in zip(PEOPLE, walks, strict=True):
            for copy in range(3):
                renamed = replace(walk, origin=gaitprint.Origin(f"{person}-{copy}"))
                gaitprint.enroll(folder / "g", f"p{person}", renamed, confirm=True)
        clips = [write_clip(folder / f"{p}.mkv", turning(p), camera, colour=False, fps=30) for p in PEOPLE]
        arguments = ["identify", folder / "g", "--camera", folder / "camera.toml"]
        command(*arguments, clips[0])
        seconds, megabytes = command(*arguments, *clips)
    surfaces = [surface_points_m(walks[0].hulls, frame) for frame in range(20, 50)]
    peer = once(
        lambda: [numpy_splat(points, np.eye(3, 4), camera).any() for _ in range(90) for points in surfaces]
    ) * len(clips)
    note = "the peer is timed for one probe"
    yield Timing(
        "`identify --camera`: 30 probes, 90 hull walks", seconds, "NumPy, projecting only", peer, note, megabytes
    )


def reshaped(signature, random):
    """Another body: up to a tenth deeper or wider, with another lean and stature."""
    change = np.diag([*random.uniform(0.9, 1.1, 2), 1, 1])
    change[0, 2] = random.normal(0, 0.03)
    stature_m = signature["stature_m"] * random.uniform(0.93, 1.07)
    return signature | {
        "runs": signature["runs"].copy(),
        "to_body": change @ signature["to_body"],
        "stature_m": stature_m,
    }


def hull_gallery(signatures, size=2000):
    random, people = np.random.default_rng(0), list(map(str, range(size)))
    gallery = [*signatures, *(reshaped(signatures[n % len(signatures)], random) for n in range(size - len(signatures)))]
    walks = [filmed_walk(turning(person), probe_cameras()[person % 3]) for person in PEOPLE]
    scorer = HullFit().fit(gallery, people)
    seconds = best_seconds(lambda: scorer([HullFit().probe_signature(walks[0].take(slice(None)))]), 2)
    megabytes, firsts = peak_megabytes(), scorer(list(map(HullFit().probe_signature, walks))).argmax(axis=1)
    originals, alike = (np.sum(first == range(len(walks))) for first in (firsts, firsts % len(walks)))
    note = f"among near copies, the original came first for {originals} of {len(walks)} probes"
    note += f", and it or a copy of it for {alike}"
    return Timing(
        f"`auto`: a probe against {size:,} people in 3D, one walk each", seconds, note=note, megabytes=megabytes
    )
