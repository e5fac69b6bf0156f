"""The network's examples: simulated films, through the product's own preprocessing, with the truth about each."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats, Image, Integers
from gaitprint.core.errors import InputError
from gaitprint.core.runs import Silhouettes, mask_runs
from gaitprint.core.walk import Origin, Walk
from gaitprint.motion.network import REGIONS
from gaitprint.motion.registration import COLUMNS, ROWS, register_frames
from gaitprint.motion.stride_pictures import ORDERS, stride_pictures
from gaitprint.motion.walking import period_or_usual
from training.actions import other_action
from training.bodies import Figure, Person, dressed, new_person
from training.faults import segmented
from training.filming import FRAME_PX, film
from training.gaits import Motion, varied, with_busy_arm
from training.makehuman import Wardrobe
from training.things import swayed, thing

DAYS, TAKES = 2, 3
LEVELS = 120
WALKING, OTHER_ACTION, NO_PERSON = range(3)
EXAMPLE = np.dtype(
    [
        ("pictures", np.int8, (ROWS, COLUMNS, len(ORDERS))),
        ("kind", np.int64),
        ("view_deg", np.float32, 2),
        ("hidden", np.float32, len(REGIONS)),
        ("load", np.float32, len(REGIONS)),
        ("cut_off", np.float32),
    ]
)


def one_person(wardrobe: Wardrobe, random: Generator) -> np.ndarray:
    """Their walks, day by day."""
    person, walks = new_person(random), np.zeros((DAYS, TAKES), EXAMPLE)
    for day in range(DAYS):
        figure = dressed(person, wardrobe, random)
        today = walk_today(person, figure, random)
        for take in range(TAKES):
            while not walks[day, take]["pictures"].any():
                motion = varied(today, random, 0.4, random.normal(0, 0.6 if random.random() < 0.2 else 0.2))
                # Measuring the period would take longer than all the rest, so its error is made up.
                _fill(walks[day, take], figure, motion, random, motion.cycle_s / 2 * random.normal(1, 0.015))
    return walks.ravel()


def one_other(wardrobe: Wardrobe, random: Generator) -> np.ndarray:
    """One example for the walking check alone: mostly of something that is no walk."""
    person, other = new_person(random), np.zeros(1, EXAMPLE)
    figure = dressed(person, wardrobe, random)
    while not other["pictures"].any():
        _fill_other(other[0], figure, walk_today(person, figure, random), random)
    return other


def walk_today(person: Person, figure: Figure, random: Generator) -> Motion:
    today = varied(person.walk, random, 0.5, random.normal(0, 0.3))
    if figure.busy_hand >= 0:
        return with_busy_arm(today, figure.busy_hand, random, carrying=True)
    for side in [[], [0], [1], [0, 1]][random.choice(4, p=[0.9, 0.03, 0.03, 0.04])]:
        today = with_busy_arm(today, side, random, carrying=False)
    return today


def as_walk(masks: Image, corners: Integers, times_s: Floats) -> Walk:
    """Frames with next to nothing in them are left out, as they are at intake."""
    runs, rows = mask_runs(masks.reshape(-1, masks.shape[2])), masks.shape[1]
    frames = runs[:, 0] // rows
    runs[:, 0] %= rows
    runs += corners[frames][:, [1, 0, 0]].astype(np.int16)
    shapes = Silhouettes(runs, np.searchsorted(frames, np.arange(len(masks) + 1)))
    walk = Walk(shapes, times_s, True, (FRAME_PX, FRAME_PX), Origin("simulated"))
    kept = shapes.cell_counts > 0.4 * np.median(shapes.cell_counts) + 20
    if kept.sum() < 8:
        raise InputError("simulated", "too little of the figure is left", "film another")
    return walk if kept.all() else walk.take(kept)


def _fill_other(example: np.void, figure: Figure, walk: Motion, random: Generator) -> None:
    chance = random.random()
    if chance < 0.25:
        # Walks whose period is measured, often wrongly: neither that nor a very slow pace makes them something else.
        slow = varied(walk, random, 1.5, random.uniform(-3, 1.3))
        _fill(example, figure, replace(slow, cycle_s=slow.cycle_s * random.choice([1, random.uniform(1, 3)])), random)
    elif chance < 0.7:
        _fill(example, figure, other_action(walk, random)[1], random, kind=OTHER_ACTION)
    elif chance < 0.86:
        pose = other_action(walk, random, "stand")[1] if random.random() < 0.5 else walk
        _fill(example, figure, pose, random, kind=OTHER_ACTION, on_the_spot=True)
    elif chance < 0.92:
        _fill(example, figure, walk, random, kind=NO_PERSON)
    else:
        times_s = np.arange(random.integers(14, 36)) / random.uniform(10, 25)
        corners = FRAME_PX // 2 + np.outer(times_s, [random.choice([0, random.normal(0, 80)]), 0]).astype(int)
        with suppress(InputError):
            example["pictures"] = _pictures(as_walk(thing(times_s, random), corners, times_s), None)
            example["kind"] = NO_PERSON


def _fill(
    example: np.void,
    figure: Figure,
    motion: Motion,
    random: Generator,
    period_s: float | None = None,
    kind: int = WALKING,
    on_the_spot: bool = False,
) -> None:
    """Leaves the example empty if the film is unusable. Someone who is filmed as `NO_PERSON` is upside down."""
    duration_s = max(motion.cycle_s * random.uniform(1.05, 2.3), random.uniform(0.9, 1.8) * (period_s is None))
    frames = random.integers(*(9, 15) if random.random() < 0.06 else (17, 27) if period_s else (20, 34))
    times_s = np.linspace(0, duration_s, frames)
    cycles = times_s / motion.cycle_s + random.random()
    filmed = film(figure, motion, cycles + 0.008 * np.sin(cycles * random.uniform(2, 5)), random)
    masks, hidden, load, cut_off = segmented(filmed, random)
    corners = filmed.corners
    if on_the_spot:
        masks, corners = swayed(masks, times_s, random), corners[[0] * frames]
    if kind == NO_PERSON:
        masks, corners = np.ascontiguousarray(masks[:, ::-1]), corners * (1, -1) + (0, FRAME_PX)
    with suppress(InputError):
        example["pictures"] = _pictures(as_walk(masks, corners, times_s), period_s)
        example["kind"], example["view_deg"] = kind, (filmed.turn_deg, filmed.elevation_deg)
        example["hidden"], example["load"], example["cut_off"] = hidden, load, cut_off


def _pictures(walk: Walk, period_s: float | None) -> Integers:
    pictures = stride_pictures(register_frames(walk, period=period_s or period_or_usual(walk)))
    return np.rint(np.nan_to_num(pictures) * LEVELS).clip(-127, 127).transpose(1, 2, 0)
