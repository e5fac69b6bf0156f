"""Renders a 3D benchmark for `gaitprint evaluate`: clothed mesh bodies in a tunnel of cameras, on two days.

On the first day each person is enrolled with straight walks, and gives a straight probe and one with a turn. On the
second they wear other clothes, walk a little differently, and may carry a bag.
"""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats, Image
from gaitprint.core.camera import Camera, Rig
from gaitprint.formats.cameras import write_rig
from gaitprint.formats.video_writer import write_video
from gaitprint.simulation import TUNNEL_HEADING_DEG, Route, probe_cameras, tunnel_rig
from gaitprint.simulation.routes import follow
from training.bodies import Figure, dressed, new_person
from training.examples import walk_today
from training.filming import draw_figure
from training.gaits import Motion, varied
from training.makehuman import Wardrobe, read_wardrobe
from training.posing import posed

FPS = 30
# Meshes are drawn with straight edges, so these lenses don't distort.
RIG, CAMERAS = (tuple(replace(one, distortions=np.zeros(4)) for one in rig) for rig in (tunnel_rig(), probe_cameras()))
SMALL_RIGS = {"rig-4": ("cam01", "cam03", "cam06", "cam08"), "rig-3": ("cam01", "cam03", "cam06")}
# Role, condition, route and day.
WALKS = (
    ("gallery", "straight", "straight", 1),
    ("gallery", "straight", "straight", 1),
    ("probe", "straight", "straight", 1),
    ("probe", "turn", "turn", 1),
    ("probe", "other clothes", "straight", 2),
)
_WALKWAY_M, _TURN_SLOWING = 4.2, 0.15
# As in training: a take varies by this share of the spread within one person, and by this much in pace.
_TAKE_SHARE, _TAKE_PACE = 0.4, 0.2
# Figures have no size of their own. These are the means for women and men, and the spread of each.
_STATURES_M, _STATURE_SPREAD_M = (1.65, 1.77), 0.065
# Statures round the joints, for the flesh and a bag.
_MARGIN = 0.2
# A mask's edge wanders by about half a pixel, in patches of this size.
_GRAIN_PX, _BLUR_PX, _ROUGHNESS = 5, 1.2, 0.11


@dataclass(frozen=True, eq=False)
class Recording:
    """One walk. `bones` (frames, bones, 3, 4) take the figure at rest into the tunnel, in metres."""

    subject: str
    role: str
    condition: str
    day: int
    figure: Figure
    bones: Floats


def recordings(wardrobe: Wardrobe, people: int, seed: int) -> Iterator[Recording]:
    for number in range(1, people + 1):
        random = np.random.default_rng([seed, number])
        person = new_person(random)
        stature_m = random.normal(_STATURES_M[person.male], _STATURE_SPREAD_M)
        figures = {day: dressed(person, wardrobe, random) for day in (1, 2)}
        motions = {day: walk_today(person, figure, random) for day, figure in figures.items()}
        for role, condition, kind, day in WALKS:
            heading_deg, middle_m = TUNNEL_HEADING_DEG + random.normal(0, 2), tuple(random.uniform(-0.15, 0.15, 2))
            route = Route.of_kind(kind, heading_deg=heading_deg, middle_m=middle_m, left=random.random() < 0.5)
            motion = varied(motions[day], random, _TAKE_SHARE, random.normal(0, _TAKE_PACE))
            bones = _walking(figures[day], motion, replace(route, length_m=_WALKWAY_M), stature_m, random)
            yield Recording(f"p{number:03d}", role, condition, day, figures[day], bones)


def _walking(figure: Figure, motion: Motion, route: Route, stature_m: float, random: Generator) -> Floats:
    progress = follow(route, motion.stride * stature_m / motion.cycle_s, _TURN_SLOWING)
    times_s = np.arange(0, progress.duration_s, 1 / FPS)
    cycles = times_s / motion.cycle_s + random.random()
    bones = posed(figure, motion, cycles, progress.heading_at(times_s), random) * stature_m
    bones[:, :, :2, 3] += progress.floor_at(times_s)[:, None]
    return bones


def masks(recording: Recording, camera: Camera, random: Generator) -> Iterator[Image]:
    """Each frame's mask of 0 and 255, with a ragged edge."""
    figure, pose = recording.figure, np.column_stack([camera.rotation, camera.translation_m])
    seen = camera.matrix @ (pose[:, :3] @ recording.bones + pose * (0, 0, 0, 1))
    joints = np.einsum("fbrc,bc->fbr", seen[..., :3], figure.joints) + seen[..., 3]
    for bones, pixels in zip(seen, joints[..., :2] / joints[..., 2:], strict=True):
        margin_px = _MARGIN * np.ptp(pixels, axis=0).max()
        box = np.array([pixels.min(axis=0) - margin_px, pixels.max(axis=0) + margin_px])
        (left, top), (right, bottom) = box.clip(0, camera.size).astype(int)
        mask = np.zeros(camera.size[::-1], np.uint8)
        if left < right and top < bottom:
            window = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ bones
            drawn = np.zeros((1, bottom - top, right - left), np.uint8)
            mesh = figure.vertices, figure.bones, figure.shares, figure.triangles, figure.materials
            draw_figure(drawn, window[None].astype(np.float32), *mesh)
            mask[top:bottom, left:right] = _ragged(drawn[0] > 0, random)
        yield mask


def _ragged(inside: Image, random: Generator) -> Image:
    levels = random.normal(0.5, _ROUGHNESS, np.array(inside.shape) // _GRAIN_PX + 2).clip(0.1, 0.9)
    cover = cv2.GaussianBlur(inside.astype(np.float32), (0, 0), _BLUR_PX)
    return (cover > cv2.resize(levels, inside.shape[::-1])) * np.uint8(255)


def write_set(folder: Path, wardrobe: Wardrobe, people: int, seed: int) -> None:
    rigs: dict[str, Rig] = {name: tuple(one for one in RIG if one.name in kept) for name, kept in SMALL_RIGS.items()}
    folder.mkdir(parents=True)
    for name, rig in (rigs | {"rig": RIG, "cameras": CAMERAS}).items():
        write_rig(folder / f"{name}.toml", rig)
    rows, random = [("path", "subject", "role", "condition", "day", "camera")], np.random.default_rng(seed)
    for number, one in enumerate(recordings(wardrobe, people, seed), 1):
        (folder / (walk := f"walk{number:04d}")).mkdir()
        for camera in RIG if one.role == "gallery" else CAMERAS:
            write_video(folder / walk / f"{camera.name}.mkv", masks(one, camera, random), FPS, lossless=True)
        clips = {walk: ""} if one.role == "gallery" else {f"{walk}/{c.name}.mkv": c.name for c in CAMERAS}
        rows += [(path, one.subject, one.role, one.condition, str(one.day), name) for path, name in clips.items()]
    with (folder / "walks.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.tunnel", description=__doc__)
    parser.add_argument("garments", type=Path, help="the folder with MakeHuman's `clothes` and `hair`")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists already; name a new folder")
    write_set(options.out, read_wardrobe(options.garments), options.people, options.seed)
