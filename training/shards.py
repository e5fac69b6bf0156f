"""Examples on disk, in files that are each made from a seed of their own, so that a stopped run carries on."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training.examples import EXAMPLE, one_other, one_person
from training.makehuman import Wardrobe, read_wardrobe

PEOPLE_EACH, OTHERS_EACH = 500, 140

wardrobe_in = cache(read_wardrobe)


class Shard(NamedTuple):
    """The `walks` of PEOPLE_EACH people, person by person, and OTHERS_EACH examples for the walking check."""

    walks: np.ndarray
    others: np.ndarray


def shard(folder: Path, garments: Path, seed: int, number: int) -> Shard:
    return Shard(
        _examples(folder / f"walks-{seed}-{number:03d}.npy", one_person, PEOPLE_EACH, garments, [seed, number, 0]),
        _examples(folder / f"others-{seed}-{number:03d}.npy", one_other, OTHERS_EACH, garments, [seed, number, 1]),
    )


def _examples(
    file: Path, make: Callable[[Wardrobe, Generator], np.ndarray], count: int, garments: Path, seeds: list[int]
) -> np.ndarray:
    if not file.exists():
        random = np.random.default_rng(seeds)
        examples = np.concatenate([make(wardrobe_in(garments), random).view(np.uint8) for _ in range(count)])
        np.save(unfinished := file.with_suffix(".part.npy"), examples.view(EXAMPLE))
        unfinished.rename(file)
        logging.info("made %s", file)
    return np.load(file, mmap_mode="r")
