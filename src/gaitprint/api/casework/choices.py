"""What the examiner has chosen in a case, as plain data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal, Self

import numpy as np

from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError
from gaitprint.core.walk import Corrections
from gaitprint.formats.packing import camera_facts, camera_of_facts
from gaitprint.gallery.cases import Plain
from gaitprint.geometry.calibration.points import FEWEST_POINTS, FEWEST_TO_CHECK, PointFit, camera_from_points
from gaitprint.geometry.calibration.walker.upright import tilt_and_roll_deg

Role = Literal["walker", "cohort", "known"]
"""A pass shows the questioned walker, someone else in front of the same camera, or a known person."""
_DOUBTFUL_FOCAL = 0.05
# A point behind the camera has no error that JSON can hold.
_LARGEST_ERROR_PX = 1e6


@dataclass(frozen=True)
class KnownPoint:
    """Where a point is in the picture, and in the world (z up, the floor at 0)."""

    pixel: tuple[float, float]
    place_m: tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Choices:
    """Clips and passes go by their ids.

    Attributes
    ----------
    fit : PointFit or None
        How a camera fits `points`. If none does, `camera_fault` says why.
    file_camera : Camera or None
        From a camera file. It is used for as long as the points give none.
    adjusted_camera : Camera or None
        The walker's estimate, as the examiner has adjusted it. It is used if there is no other.
    """

    clips: Sequence[int] = ()
    roles: Mapping[int, Role] = field(default_factory=dict)
    corrections: Mapping[int, Corrections] = field(default_factory=dict)
    points: Sequence[KnownPoint] = ()
    fit: PointFit | None = None
    camera_fault: str = ""
    file_camera: Camera | None = None
    adjusted_camera: Camera | None = None

    @property
    def camera(self) -> Camera | None:
        return self.fit.camera if self.fit else self.file_camera or self.adjusted_camera

    def camera_doubts(self) -> list[str]:
        """What a small error doesn't show."""
        if self.fit is None:
            return []
        doubts = {
            f"With under {FEWEST_TO_CHECK} points, a mis-click goes unnoticed.": len(self.points) < FEWEST_TO_CHECK,
            f"The focal length is unsure by {self.fit.focal_std:.0%}; add points.": self.fit.focal_std
            > _DOUBTFUL_FOCAL,
        }
        return [sentence for sentence, applies in doubts.items() if applies]

    def calibration_notes(self) -> list[str]:
        if (camera := self.camera) and camera is self.adjusted_camera:
            tilt_deg, roll_deg = tilt_and_roll_deg(camera)
            return [
                f"The camera is an estimate from the walker, which was adjusted by eye to a tilt of {tilt_deg:.1f} "
                f"degrees, a roll of {roll_deg:.1f} and a focal length of {camera.matrix[1, 1]:.0f} pixels."
            ]
        if self.fit is None:
            return []
        listed = "; ".join(
            "({:.1f}, {:.1f}) is ({:g}, {:g}, {:g})".format(*point.pixel, *point.place_m)
            + ("" if used else ", left out")
            for point, used in zip(self.points, self.fit.used, strict=True)
        )
        note = (
            f"The camera was calibrated from {len(self.points)} clicked points, with an RMS error of "
            f"{self.fit.error_px:.2f} pixels. In pixels and metres: {listed}."
        )
        return [note, *self.camera_doubts()]

    def plain(self) -> Plain:
        fit = self.fit and {
            "camera": camera_facts(self.fit.camera),
            "errors_px": np.fmin(self.fit.errors_px, _LARGEST_ERROR_PX).tolist(),
            "used": self.fit.used.tolist(),
            "focal_doubt": float(self.fit.focal_std),
        }
        # Left out if there is none, as a stored comparison stands only while its choices are equal to these.
        adjusted = {"adjusted_camera": camera_facts(self.adjusted_camera)} if self.adjusted_camera else {}
        return adjusted | {
            "clips": list(self.clips),
            "roles": dict(self.roles),
            "corrections": {key: asdict(one) for key, one in self.corrections.items()},
            "points": list(map(asdict, self.points)),
            "fit": fit,
            "camera_fault": self.camera_fault,
            "file_camera": self.file_camera and camera_facts(self.file_camera),
        }

    @classmethod
    def of(cls, plain: Plain) -> Self:
        fit = plain["fit"]
        return cls(
            plain["clips"],
            {int(key): role for key, role in plain["roles"].items()},
            {
                int(key): Corrections(tuple(one["mid_stance_times"]), one["left_foot_passes_first"])
                for key, one in plain["corrections"].items()
            },
            [KnownPoint(tuple(one["pixel"]), tuple(one["place_m"])) for one in plain["points"]],
            fit
            and PointFit(
                camera_of_facts(fit["camera"]), np.array(fit["errors_px"]), np.array(fit["used"]), fit["focal_doubt"]
            ),
            plain["camera_fault"],
            plain["file_camera"] and camera_of_facts(plain["file_camera"]),
            camera_of_facts(plain["adjusted_camera"]) if "adjusted_camera" in plain else None,
        )


def fit_to(points: Sequence[KnownPoint], size: tuple[int, int]) -> tuple[PointFit | None, str]:
    """The camera of a picture of that size, or why there is none. Too few points are no fault."""
    if len(points) < FEWEST_POINTS:
        return None, ""
    try:
        return camera_from_points([one.pixel for one in points], [one.place_m for one in points], size), ""
    except InputError as error:
        # A case's points are always in metres with z up; only a file of points has options for that.
        return None, re.sub(",? or give --up", "", error.reason).replace("give --unit", "type the places in metres")
