"""Simulated circuits before one phone, and probes from a higher camera further off, cut into passes as footage is."""

import functools
from dataclasses import replace

import numpy as np

from gaitprint.core.camera import Camera
from gaitprint.core.tracks import Detection, Track
from gaitprint.intake.passes import Pass, passes_of
from gaitprint.simulation import Person, Route, filmed_walk, perform
from gaitprint.simulation.routes import follow

PROBE_CAMERA = Camera.looking_at("probe", (640, 480), 760, centre_m=(0, -9, 2.6), target_m=(0, 0, 0.9))
SQUARE = Route(length_m=16, turn_deg=90, bend_m=1.4, bends=4)
# Each has its laps and crossings, and how far the phone stands to the side of the middle.
CIRCUITS = {
    "as in the guide": ([SQUARE, replace(SQUARE, turn_deg=-90), Route(90, 3.4), Route(270, 3.4)], 1.9),
    "one square": ([SQUARE], 0),
    "one figure of eight": ([Route(heading_deg=90, length_m=16, weave_deg=138)], 0),
}


def centred(route):
    progress = follow(route, 1.3, 0)
    floor_m = progress.floor_at(np.linspace(0, progress.duration_s))
    return replace(route, middle_m=tuple(-(floor_m.min(axis=0) + floor_m.max(axis=0)) / 2))


def passes_in(performance, camera, start_s=0):
    walk = filmed_walk(performance, camera, fps=25)
    track = Track([Detection(start_s + t, walk.silhouettes.frame(i), camera.size) for i, t in enumerate(walk.times)])
    found = [one for one in passes_of(track, None, timed=True) if isinstance(one, Pass)]
    return [replace(walk, silhouettes=one.silhouettes, times=one.times, camera=None) for one in found]


@functools.cache
def circuit(person, kind="as in the guide", seed=0):
    """The passes of one clip. No one places the phone, or sets off, exactly as told."""
    (laps, aside_m), random, passes = CIRCUITS[kind], np.random.default_rng([seed, person]), []
    centre_m = (aside_m + random.normal(0, 0.2), -6.1, 1.35)
    phone = Camera.looking_at("phone", (640, 480), 520, centre_m=centre_m, target_m=(0, 0, 0.9))
    for take, lap in enumerate(laps):
        route = centred(replace(lap, heading_deg=lap.heading_deg + random.normal(0, 3)))
        passes += passes_in(perform(Person.numbered(person, seed=seed), take, route=route), phone, 30 * take)
    return [replace(walk, origin=replace(passes[0].origin, track=track)) for track, walk in enumerate(passes, 1)]


@functools.cache
def probe(person, heading_deg, turn_deg=0, seed=0):
    """On another day, in other clothes. A heading of 0 is to the right, and 90 away from the camera."""
    route = Route(heading_deg, 6 if turn_deg else 4.5, turn_deg=turn_deg)
    take = 10 + round(heading_deg % 360)
    return passes_in(perform(Person.numbered(person, seed=seed), take, day=1, route=route), PROBE_CAMERA)
