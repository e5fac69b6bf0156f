"""A seeded population: bodies, clothes and ways of walking."""

import colorsys
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self, TypeVar

import numpy as np

from gaitprint.core.arrays import Floats

Sex = Literal["female", "male"]
# The change in a habit from walk to walk and from day to day, as shares of its spread between people.
_TAKE_SPREAD, _DAY_SPREAD = 0.15, 0.25


def _trait(mean: float, spread: float, male: float = 0.0) -> Any:
    """A normally distributed trait; men average `mean + male` and women `mean - male`."""
    return field(default=mean, metadata={"spread": spread, "male": male})


@dataclass(frozen=True)
class Build:
    """A body. All but the stature and the girths are shares of the stature; girths are 1 for an average body."""

    stature_m: float = _trait(1.71, 0.065, 0.06)
    hip_height: float = _trait(0.525, 0.012)
    thigh_share: float = _trait(0.505, 0.012)
    arm_length: float = _trait(0.335, 0.01)
    foot_length: float = _trait(0.152, 0.006, 0.003)
    head_height: float = _trait(0.132, 0.005)
    shoulder_width: float = _trait(0.2, 0.009, 0.011)
    hip_width: float = _trait(0.2, 0.01, -0.009)
    girth: float = _trait(1.0, 0.08, 0.02)
    belly: float = _trait(1.0, 0.1, 0.05)
    chest: float = _trait(1.0, 0.06)
    leg_girth: float = _trait(1.0, 0.06, -0.03)
    hair: float = _trait(0.022, 0.005, -0.008)


@dataclass(frozen=True)
class Style:
    """A way of walking. Lengths without a unit are shares of the stature."""

    cadence_steps_per_min: float = _trait(110, 7, -2)
    stride: float = _trait(0.77, 0.045)
    stance_share: float = _trait(0.61, 0.012)
    reach: float = _trait(0.22, 0.008)
    step_width: float = _trait(0.07, 0.014, 0.008)
    foot_lift: float = _trait(0.03, 0.008)
    toe_out_deg: float = _trait(7, 4, 1)
    heel_strike_deg: float = _trait(19, 4)
    toe_off_deg: float = _trait(60, 5)
    crouch: float = _trait(0.0014, 0.0006)
    glide_steps: float = _trait(0.09, 0.02)
    sway: float = _trait(0.012, 0.004, 0.001)
    pelvis_yaw_deg: float = _trait(5, 1.6, -1)
    shoulder_yaw_deg: float = _trait(4, 1.5, 0.8)
    stoop_deg: float = _trait(3, 2.5)
    head_forward_deg: float = _trait(12, 6)
    arm_swing_deg: float = _trait(16, 5.5)
    arm_imbalance: float = _trait(0, 0.15)
    arm_forward_deg: float = _trait(-8, 3)
    arm_out_deg: float = _trait(8, 2, 1)
    elbow_deg: float = _trait(20, 6, -2)
    turn_lean: float = _trait(0.7, 0.25)
    turn_slowing: float = _trait(0.15, 0.06)
    head_lead_s: float = _trait(0.35, 0.13)
    trunk_lead_s: float = _trait(0.1, 0.07)


@dataclass(frozen=True, eq=False)
class Outfit:
    """RGB of skin, hair, top, trousers, shoes and bag, and how far the clothes stand off the body."""

    colours: Floats
    top_m: float
    trousers_m: float


@dataclass(frozen=True, eq=False)
class Person:
    """A made-up person. `numbered` makes one.

    Attributes
    ----------
    name : str
        Such as "p01".
    sex : {"female", "male"}
        A planted label that shifts the build and the style.
    build : object
        The body's measures, such as ``stature_m``.
    style : object
        The way of walking, such as ``cadence_steps_per_min``.
    key : (int, int)
        The seed and the number, from which their clothes and walks are drawn.
    """

    name: str
    sex: Sex
    build: Build
    style: Style
    key: tuple[int, int]

    @classmethod
    def numbered(cls, number: int, *, seed: int = 0) -> Self:
        """Make a person, who is always the same for the same arguments.

        Parameters
        ----------
        number : int
            Which person. Odd numbers are female.
        seed : int, default 0
            Which population.

        Returns
        -------
        Person
            They are named "p01", "p02" and so on.
        """
        random = np.random.default_rng([seed, number, 0])
        male = 1 - 2 * (number % 2)
        build, style = _varied(Build(), random, 1, male), _varied(Style(), random, 1, male)
        return cls(f"p{number:02d}", "male" if male > 0 else "female", build, style, (seed, number))

    def style_on(self, day: int, take: int) -> Style:
        """Give their way of walking in one walk.

        Parameters
        ----------
        day, take : int
            As in `perform`.

        Returns
        -------
        object
            Their `style`, changed a little.
        """
        daily = _varied(self.style, np.random.default_rng([*self.key, 1, day]), _DAY_SPREAD if day else 0)
        return _varied(daily, np.random.default_rng([*self.key, 2, day, take]), _TAKE_SPREAD)

    def outfit_on(self, day: int) -> Outfit:
        """Give their clothes on one day.

        Parameters
        ----------
        day : int
            As in `perform`.

        Returns
        -------
        object
            The colours, and how far the clothes stand off the body.
        """
        own, daily = np.random.default_rng([*self.key, 3]), np.random.default_rng([*self.key, 4, day])
        skin, hair = own.uniform(0.45, 1) * np.array([235, 180, 150]), own.uniform(0.2, 1) * np.array([90, 60, 35])
        clothes = [colorsys.hsv_to_rgb(*daily.uniform([0, 0.5, 40], [1, 0.95, top])) for top in (220, 130, 70, 160)]
        return Outfit(np.array([skin, hair, *clothes]), daily.uniform(0.002, 0.016), daily.uniform(0.002, 0.012))


_Traits = TypeVar("_Traits", Build, Style)


def _varied(traits: _Traits, random: np.random.Generator, share: float, male: int = 0) -> _Traits:
    changes = {
        trait.name: getattr(traits, trait.name)
        + male * trait.metadata["male"]
        + share * trait.metadata["spread"] * float(np.clip(random.normal(), -2.3, 2.3))
        for trait in fields(traits)
    }
    return replace(traits, **changes)
