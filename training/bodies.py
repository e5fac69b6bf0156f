"""Made-up people: a body, hair and a walk that last, and an outfit for each day. Lengths are in statures."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from gaitprint.core.arrays import Floats, Integers
from training.gaits import Motion, habits
from training.makehuman import BONE, DETAILS, Mesh, Wardrobe

# What a pixel shows. A later material is drawn over an earlier one, so a bag shows only where it sticks out.
BAG, SKIN, TROUSERS, SHOES, TOP, HAIR = range(1, 7)
_ARMS = [BONE[f"{bone}_{side}"] for bone in ("upper_arm", "forearm", "hand") for side in "lr"]
_LEGS = [BONE[f"{bone}_{side}"] for bone in ("thigh", "shank", "foot", "toes") for side in "lr"]
_HEAD_SIZES = [index for index, name in enumerate(DETAILS) if name.startswith("head/head-scale")]
_SHORT_HAIR = ["", "short01", "short02", "short03", "short04"]
_LONG_HAIR = ["bob01", "bob02", "ponytail01", "long01", "braid01", "afro01"]
_AROUND = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_RING = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])

_Piece = tuple[Floats, Integers, Floats, Integers | int]
"""Vertices, triangles, the vertices' weights on the bones, and the material of each vertex or of all."""


@dataclass(frozen=True, eq=False)
class Person:
    """`weight` runs from -1 for the thinnest to 1 for the heaviest. `shape` weighs the wardrobe's targets, and `taste`
    seeds their usual clothes."""

    male: bool
    age_years: float
    weight: float
    shape: Floats
    hair: str
    hair_depth: float
    hand_size: float
    walk: Motion
    taste: int


@dataclass(frozen=True, eq=False)
class Figure:
    """A dressed body at rest. Each vertex follows three `bones` by its `shares`. `busy_hand` holds a bag, or is -1."""

    vertices: Floats
    bones: Integers
    shares: Floats
    triangles: Integers
    materials: Integers
    joints: Floats
    hand_size: float
    arm_clearance_deg: float
    busy_hand: int


def new_person(random: Generator) -> Person:
    male = bool(random.random() < 0.6)
    age = random.uniform(11, 18) if random.random() < 0.05 else min(18 + random.exponential(19), 85)
    weight = float(np.clip(random.normal(-0.1 + (age - 30) / 150, 0.5), -1, 1.4))
    sexes = np.array([1 - male, male]) + (2 * male - 1) * random.uniform(0, 0.2) * np.array([1, -1])
    ages = [np.interp(age, (10, 21, 25, 90), share) for share in ((1, 0, 0, 0), (0, 1, 1, 0), (0, 0, 0, 1))]
    kinds, height = np.outer(sexes, ages).ravel(), random.normal(-0.03, 0.13)
    builds = np.outer(_levels(np.clip(random.normal(-0.05, 0.35), -1, 1)), _levels(weight))
    details = random.normal(0, list(DETAILS.values()))
    details[_HEAD_SIZES] += random.normal(0.15, 0.2)
    heights = np.outer(sexes, [max(-height, 0), max(height, 0)])
    parts = [[1], np.outer(kinds, random.dirichlet([0.3, 0.5, 0.5])), np.outer(kinds, builds), heights, details]
    shape = np.concatenate([np.ravel(part) for part in parts], dtype=np.float32)
    hair_depth, hand_size = random.uniform(-0.004, 0.007), random.uniform(0.6, 0.95)
    return Person(
        male,
        age,
        weight,
        shape,
        _hair(male, random),
        hair_depth,
        hand_size,
        habits(random),
        int(random.integers(2**32)),
    )


def dressed(person: Person, wardrobe: Wardrobe, random: Generator) -> Figure:
    """The person in another day's clothes. Most often the trousers and shoes are their usual ones."""
    usual = np.random.default_rng(person.taste) if random.random() < 0.7 else random
    skin = wardrobe.body.vertices(person.shape)
    floor, stature = np.array([0, 0, skin[:, 2].min()], np.float32), np.ptp(skin[:, 2])
    skin, joints = (skin - floor) / stature, (np.tensordot(person.shape, wardrobe.joints, 1) - floor) / stature

    def worn(mesh: Mesh, depth: Floats | float, material: Integers | int) -> _Piece:
        vertices = (mesh.vertices(person.shape) - floor) / stature + mesh.normals * np.reshape(depth, (-1, 1))
        return vertices, mesh.triangles, mesh.weights, material

    def any_of(*stems: str) -> Mesh:
        names = [name for name in wardrobe.worn if name.startswith(stems)]
        return wardrobe.worn[names[usual.integers(len(names))]]

    suit, shoes = any_of("male" if person.male or usual.random() < 0.5 else "female"), any_of("shoes")
    hem = random.choice([0, random.uniform(0.44, 0.54), random.uniform(0.25, 0.44)], p=[0.42, 0.44, 0.14])
    winter = bool(hem) and random.random() < 0.45
    top = random.uniform(*(0.006, 0.024) if winter else (-0.001, 0.01) if hem else (-0.003, 0.005))
    thigh = usual.uniform(-0.002, 0.014 if usual.random() < 0.4 else 0.007)
    shin = thigh + usual.uniform(-0.003, 0.009)
    padding = np.array([thigh if "thigh" in b or b == "pelvis" else shin if BONE[b] in _LEGS else top for b in BONE])
    below = suit.weights[:, [BONE["pelvis"], *_LEGS]].sum(axis=1) > 0.5
    bare = ~(suit.covers | shoes.covers)[wardrobe.body.triangles].all(axis=1)
    pieces = [
        (skin, wardrobe.body.triangles[bare], wardrobe.body.weights, SKIN),
        worn(suit, suit.weights @ padding, np.where(below, TROUSERS, TOP)),
        worn(shoes, usual.uniform(-0.002, 0.004), SHOES),
    ]
    if hair := person.hair if random.random() < 0.88 else _hair(person.male, random):
        pieces.append(worn(wardrobe.worn[hair], person.hair_depth + random.normal(0, 0.0015), HAIR))
    if random.random() < 0.03:
        pieces.append(worn(any_of("fedora"), 0, HAIR))
    trunk = skin[wardrobe.body.weights[:, _ARMS].sum(axis=1) < 0.3]
    if hem:
        # A coat that is open or wide stands off in front or behind.
        flare = random.exponential((0.08, 0.06, 0.04)) * winter * 0.3 / (0.77 - hem)
        pieces.append(_draped(trunk, joints, (0.77, hem), top + 0.006, flare.clip(max=0.25), TOP, random))
        if winter and random.random() < 0.6:
            hood, at = (
                random.uniform((0.035, 0.05, 0.03), (0.07, 0.075, 0.055)),
                random.uniform((-0.06, 0, -0.03), (0.01, 0, 0.015)),
            )
            pieces.append(_lump(joints[BONE["neck"]] + at, hood, "chest", TOP, 1))
        elif random.random() < 0.45:
            collar = np.array([0.042, 0.048, 0.02]) * random.uniform(0.85, 1.35, 3)
            pieces.append(_lump(joints[BONE["neck"]] - (collar[0] - 0.035, 0, 0), collar, "chest", TOP, 1))
    if not person.male and random.random() < 0.15:
        pieces.append(_draped(trunk, joints, (0.6, random.uniform(0.1, 0.38)), 0.005, 0, TROUSERS, random))
    bags, busy_hand = _bag(trunk, joints, random) if random.random() < 0.18 else ([], -1)
    clearance_deg = 2.5 + 2.5 * max(person.weight, 0) + 170 * top
    return Figure(*_joined(pieces + bags), joints, person.hand_size, clearance_deg, busy_hand)


def _levels(value: float) -> list[float]:
    return [max(-value, 0), 1 - abs(value), max(value, 0)]


def _hair(male: bool, random: Generator) -> str:
    return str(random.choice(_SHORT_HAIR if random.random() < (0.92 if male else 0.2) else _LONG_HAIR))


def _draped(
    trunk: Floats,
    joints: Floats,
    span: tuple[float, float],
    ease: float,
    flare: Floats | float,
    material: int,
    random: Generator,
) -> _Piece:
    """A jacket, coat or skirt: rings that clear the body, and hang from whatever sticks out above them."""
    heights, hip = np.linspace(*span, 7), joints[BONE["thigh_l"], 2]
    near = np.abs(trunk[:, 2] - np.maximum(heights, hip - 0.03)[:, None]) < 0.025
    reach = np.where(near[:, :, None], trunk[:, [0, 0, 1]] * (1, -1, 1), -np.inf).max(axis=1)
    reach += random.uniform(0.4, 1) * (np.maximum.accumulate(reach) - reach)
    reach += ease + np.outer(span[0] - heights, flare + random.uniform(-0.015, 0.06) + random.normal(0, 0.015, 3))
    rings = _RING * np.column_stack([reach[:, :2].mean(axis=1), reach[:, 2]])[:, None]
    rings[:, :, 0] += (reach[:, :1] - reach[:, 1:2]) / 2
    vertices = np.column_stack([rings.reshape(-1, 2), np.repeat(heights, len(_RING))])
    z, left = vertices[:, 2], np.tile(0.5 + 0.5 * np.tanh(2 * _RING[:, 1]), len(heights))
    weights, legs = np.zeros((len(z), len(BONE))), np.clip((hip - z) / 0.15, 0, 1) * random.uniform(0.4, 0.9)
    chest = np.clip((z - 0.62) / 0.1, 0, 1)
    for bone, share in (("chest", chest), ("pelvis", 1 - chest - legs), ("thigh_l", legs * left)):
        weights[:, BONE[bone]] = share
    weights[:, BONE["thigh_r"]] = legs * (1 - left)
    return vertices, _tube(len(heights)), weights, material


def _bag(trunk: Floats, joints: Floats, random: Generator) -> tuple[list[_Piece], int]:
    kind, side, size = random.choice(3, p=[0.45, 0.3, 0.25]), int(random.integers(2)), random.uniform(0.65, 1.45, 3)
    if kind == 0:
        back, radii = trunk[np.abs(trunk[:, 2] - 0.72) < 0.05, 0].min(), size * (0.062, 0.085, 0.12)
        return [_lump((back - 0.75 * radii[0], 0, random.uniform(0.63, 0.74)), radii, "chest", BAG, 0.6)], -1
    if kind == 1:
        centre = random.uniform(-0.1, 0.06), (1 - 2 * side) * random.uniform(0.08, 0.14), random.uniform(0.46, 0.64)
        return [_lump(centre, size * (0.085, 0.035, 0.075), "pelvis", BAG, 0.5)], -1
    bone, radii = f"bag_{'lr'[side]}", size * (0.1, 0.035, 0.085)
    return [_lump(joints[BONE[bone]] - (0, 0, 0.06 + radii[2]), radii, bone, BAG, 0.4)], side


def _lump(centre: Floats | tuple[float, ...], radii: Floats, bone: str, material: int, roundness: float) -> _Piece:
    """An ellipsoid at a `roundness` of 1, and nearer to a box below that."""
    up = np.linspace(-np.pi / 2, np.pi / 2, 7)
    sphere = np.column_stack([(np.cos(up)[:, None, None] * _RING).reshape(-1, 2), np.repeat(np.sin(up), len(_RING))])
    vertices = centre + radii * np.sign(sphere) * np.abs(sphere) ** roundness
    return vertices, _tube(len(up)), np.eye(len(BONE))[[BONE[bone]] * len(vertices)], material


def _tube(rings: int) -> Integers:
    here = np.arange((rings - 1) * len(_RING))
    beside, below = here - here % len(_RING) + (here + 1) % len(_RING), len(_RING)
    return np.vstack(
        [np.column_stack([here, beside, here + below]), np.column_stack([beside, beside + below, here + below])]
    )


def _joined(pieces: list[_Piece]) -> tuple[Floats, Integers, Floats, Integers, Integers]:
    vertices, triangles, weights, materials = zip(*pieces, strict=True)
    firsts = np.cumsum([0, *map(len, vertices)])
    corners = np.vstack([own + first for own, first in zip(triangles, firsts, strict=False)])
    material = np.concatenate([np.broadcast_to(one, len(own)) for one, own in zip(materials, vertices, strict=True)])
    used = np.bincount(corners.ravel(), minlength=firsts[-1]) > 0
    weight = np.vstack(weights)[used]
    bones = np.argsort(-weight, axis=1)[:, :3]
    shares = np.take_along_axis(weight, bones, axis=1)
    return (
        np.vstack(vertices)[used].astype(np.float32),
        bones.astype(np.uint8),
        (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32),
        (np.cumsum(used) - 1)[corners].astype(np.uint32),
        material[corners[:, 0]].astype(np.uint8),
    )
