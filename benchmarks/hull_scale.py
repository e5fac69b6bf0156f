"""Large galleries and many probes. All people are simulated, and most are reshaped copies of a few."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import gaitprint
from benchmarks.evaluation import in_fresh_process, peak_megabytes
from benchmarks.harness import Timing, best_seconds, command, once
from benchmarks.interfaces import scratch
from benchmarks.projection import carved_walk, numpy_splat, surface_points_m
from gaitprint.core.parallel import parallel_map
from gaitprint.gallery.signatures import keep_signatures
from gaitprint.gallery.store import open_gallery
from gaitprint.matching.fit.matcher import HullFit
from gaitprint.matching.fusion import Fusion
from gaitprint.recognition.signatures import SignatureExtractor
from gaitprint.simulation import Route, filmed_walk, perform, probe_cameras, side_camera, side_walk, write_clip

PEOPLE = range(800, 830)


def measure():
    yield from flat_galleries()
    walks = list(parallel_map(carved_walk, PEOPLE, "Carving"))
    yield from many_probes(walks)
    yield in_fresh_process(hull_gallery, [HullFit().signature(walk) for walk in walks])


def turning(person):
    return perform(person, 1, route=replace(Route.of_kind("veer", heading_deg=90), length_m=4))


def write_flat_gallery(path, size):
    """Measuring so many walks would take long, so each is a scrap of one walk with a blend of two signatures."""
    fusion, random = SignatureExtractor(Fusion()), np.random.default_rng(0)
    few, scrap = [fusion.signature(side_walk(person)) for person in PEOPLE], side_walk(PEOPLE[0]).take(slice(2))
    with open_gallery(path, create=True) as gallery:
        gallery.database.rows("PRAGMA synchronous = OFF")
        for number in range(size):
            walk = replace(scrap, origin=gaitprint.Origin(str(number), str(number)))
            gallery.add(f"p{number // 4}", [walk], gaitprint.ReadOptions())
            (one, other), share = (few[index]["step"] for index in random.choice(len(few), 2)), random.random()
            blend = few[0] | {"step": (share * one + (1 - share) * other).astype(one.dtype)}
            keep_signatures(gallery, fusion.key, {number + 1: blend})
    return path


def flat_gallery(path, size):
    identifier, probe = gaitprint.Identifier(path), side_walk(PEOPLE[0], 1)
    seconds = best_seconds(lambda: identifier.identify(probe.take(slice(None))), 2)
    return Timing(f"`auto`: a probe against {size:,} 2D walks", seconds, megabytes=peak_megabytes())


def flat_galleries():
    with scratch() as files:
        clips = [write_clip(files.new(".mkv"), perform(1, take), side_camera(), colour=False) for take in (0, 1)]
        for size in 10_000, 100_000:
            yield in_fresh_process(flat_gallery, path := write_flat_gallery(files.new(), size), size)
            seconds, megabytes = command("enroll", path, "new", clips[0])
            yield Timing(f"`enroll` one more beside {size:,} 2D walks", seconds, megabytes=megabytes)
            seconds, megabytes = command("identify", path, clips[1])
            yield Timing("then `identify`, opening and fitting them", seconds, megabytes=megabytes)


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
    note = (
        f"among near copies, the original came first for {np.sum(firsts == range(len(walks)))} of {len(walks)} probes"
    )
    return Timing(
        f"`auto`: a probe against {size:,} people in 3D, one walk each", seconds, note=note, megabytes=megabytes
    )
