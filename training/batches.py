"""Batches of examples, changed a little each time that they are drawn."""

import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats, Integers
from gaitprint.core.kernel import kernel
from gaitprint.motion.harmonics import waves
from gaitprint.motion.network import REGIONS
from gaitprint.motion.registration import COLUMNS, ROWS
from gaitprint.motion.stride_pictures import HARMONICS, ORDERS
from training.examples import DAYS, EXAMPLE, LEVELS, OTHER_ACTION, TAKES, WALKING
from training.shards import OTHERS_EACH, PEOPLE_EACH, Shard

PEOPLE, OTHERS, EACH = 56, 32, DAYS * TAKES
_DEPTHS = (np.arange(ROWS) + 0.5) / ROWS
_BENDS = np.sin(np.pi * np.outer(np.arange(1, 6), _DEPTHS)) / np.arange(1, 6)[:, None] ** 0.7
_SWELLS = np.cos(np.pi * np.outer(np.arange(8), _DEPTHS)) / np.arange(1, 9)[:, None] ** 0.6
_CHANNELS = len(ORDERS)


def batch(shards: list[Shard], random: Generator) -> tuple[Floats, np.ndarray]:
    """Pictures (examples, ROWS, COLUMNS, 9) and their examples: EACH walks of PEOPLE people, then OTHERS more."""
    people, others = (
        zip(*np.divmod(random.choice(len(shards) * each, count, replace=False), each), strict=True)
        for count, each in ((PEOPLE, PEOPLE_EACH), (OTHERS, OTHERS_EACH))
    )
    chosen = [shards[number].walks[EACH * at : EACH * (at + 1)] for number, at in people]
    chosen += [shards[number].others[at : at + 1] for number, at in others]
    # Records are copied far faster as bytes than field by field.
    examples = np.concatenate([records.view(np.uint8) for records in chosen]).view(EXAMPLE)
    count, owners = len(examples), np.append(np.repeat(range(PEOPLE), EACH), range(OTHERS))

    def normal(deviation: float, size: int = 1) -> Floats:
        return random.normal(0, deviation, (count, size))

    # All of one person's walks are reshaped alike, which makes a new person of them, and each a little more.
    rows = np.arange(ROWS) + (normal(0.55, 5) @ _BENDS)[owners] + normal(0.25) + normal(0.5) * (_DEPTHS - 0.5)
    rows += normal(0.2, 5) @ _BENDS
    sideways = np.cos(np.radians(examples["view_deg"][:, :1]))
    girth, depth, breadth = ((normal(0.032, 8) @ _SWELLS)[owners] for _ in range(3))
    girth += normal(0.02) + normal(0.012, 8) @ _SWELLS
    widths = np.exp(girth + depth * sideways**2 + breadth * (1 - sideways**2))
    # Where a walker doesn't travel, the way that they face can be mistaken. That makes them no less of a walker.
    widths[-OTHERS // 5 :] *= -1
    # Head on, what is lopsided is mostly the scene's doing, and the side that it falls on says little of the person.
    widths[(examples["view_deg"][:, 0] > 78) & (random.random(count) < 0.3)] *= -1
    shifts = (normal(0.4, 5) @ _BENDS)[owners] * sideways + normal(0.35) + normal(0.6) * (_DEPTHS - 0.5)
    start, length = random.uniform((-0.1, 0.05), (0.9, 0.35), (count, 2)).T[:, :, None]
    lost = random.uniform(0.1, 0.9, (count, 1)) * (random.random((count, 1)) < 0.12)
    kept = 1 - lost * np.clip(25 * np.minimum(_DEPTHS - start, start + length - _DEPTHS), 0, 1)
    examples["hidden"] = 1 - (1 - examples["hidden"]) * kept.reshape(count, len(REGIONS), -1).mean(axis=2)
    orders = np.arange(1, HARMONICS + 1)
    strides = random.integers(2, size=(count, 1)) / 2 + 0.012 * random.standard_t(3, (count, 1))
    turns = np.exp(2j * np.pi * strides * orders + (normal(0.03) - 0.01) * orders)
    pictures = np.empty((count, ROWS, COLUMNS, _CHANNELS), np.float32)
    changes = np.stack([rows, widths, shifts, kept / LEVELS], axis=2).astype(np.float32)
    sources = examples["pictures"].reshape(count, ROWS, -1).copy()
    _change(pictures, sources, changes, turns.astype(np.complex64))
    _freeze(pictures[-OTHERS:], examples[-OTHERS:], random)
    return pictures, examples


def _freeze(pictures: Floats, examples: np.ndarray, random: Generator) -> None:
    """Some walkers become one of their own frames, like someone who stands on a scooter."""
    chosen = (examples["kind"] == WALKING) & (examples["view_deg"][:, 0] < 55) & (random.random(len(examples)) < 0.2)
    frames = pictures[chosen] @ waves(random.random(1), HARMONICS)[0]
    pictures[chosen] *= random.uniform(0, 0.1)
    pictures[chosen, :, :, 0], examples["kind"][chosen] = np.clip(2.5 * frames - 0.75, 0, 1), OTHER_ACTION


@kernel
def _change(pictures: Floats, sources: Integers, changes: Floats, turns: Floats) -> None:
    """Each row comes from another height, is stretched, shifted and dimmed, and each harmonic is turned in phase."""
    line, one = np.zeros(COLUMNS * _CHANNELS, np.float32), np.float32(1)
    middle, channels = np.float32(COLUMNS - 1) / np.float32(2), np.uint64(_CHANNELS)
    padded = np.zeros(len(line) + 2, np.float32)
    real, before, after = np.zeros((3, len(line)), np.float32)
    for example in range(len(pictures)):
        for index in range(len(line)):
            channel = index % _CHANNELS
            turn = turns[example, (channel - 1) // 2] if channel else np.complex64(1)
            real[index], before[index], after[index] = (
                turn.real,
                turn.imag * (1 - channel % 2),
                -turn.imag * (channel % 2),
            )
        for row in range(ROWS):
            y, width, shift, gain = changes[example, row]
            y = min(max(y, np.float32(0)), np.float32(ROWS - 1.001))
            upper, lower, down = sources[example, int(y)], sources[example, int(y) + 1], y - np.floor(y)
            for index in range(len(line)):
                padded[index + 1] = (one - down) * np.float32(upper[index]) + down * np.float32(lower[index])
            for index in range(len(line)):
                turned = (
                    real[index] * padded[index + 1] + before[index] * padded[index] + after[index] * padded[index + 2]
                )
                line[index] = gain * turned
            for column in range(COLUMNS):
                x = (np.float32(column) - middle) * width + middle + shift
                x = min(max(x, np.float32(0)), np.float32(COLUMNS - 1.001))
                first, across = np.uint64(x) * channels, x - np.floor(x)
                for channel in range(_CHANNELS):
                    left = first + np.uint64(channel)
                    pictures[example, row, column, channel] = line[left] + across * (line[left + channels] - line[left])
