"""The features that several of Abdulsattar's methods share, with their options."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gaitprint.core.arrays import Floats
from gaitprint.core.runs import Silhouettes
from gaitprint.features.energy import energy_image
from gaitprint.features.fourier import MOST_ANGULAR, MOST_RADIAL, fourier_descriptors, split_areas
from gaitprint.features.moments import affine_invariants
from gaitprint.matching.hull.projected import PIXELS_PER_M, ProjectedMatcher

Areas = Annotated[Literal[1, 2, 4, 6, 8], BeforeValidator(int)]
Energy = Literal["gei", "gei-true-height"]

_BOX_PX = 2.0 * PIXELS_PER_M
# An area's polar picture just holds a tall person's.
_RADII_M = {1: 1.05, 2: 0.6, 4: 0.6, 6: 0.42, 8: 0.34}
_USED_BY = {option: {"fourier", "moments"} for option in ("areas", "body", "frame_window")}
_USED_BY |= {option: {"fourier"} for option in ("radial", "angular")}


def energy_features(silhouettes: Silhouettes, feature: str) -> Floats:
    """One energy image for the whole cycle, as one frame of one part."""
    return energy_image(silhouettes, height_px=_BOX_PX if feature == "gei-true-height" else None).reshape(1, 1, -1)


class ShapeMatcher(ProjectedMatcher):
    """A method with a choice of features.

    Attributes
    ----------
    feature : Literal['fourier', 'moments'] or Energy
        Fourier descriptors, affine moment invariants, or the energy image with height normalised or kept.
    areas : Areas
        Into how many areas a silhouette is cut (6.1.4).
    body : Literal['whole', 'upper', 'lower']
        Which areas count (6.3.1).
    radial, angular : int
        How many Fourier frequencies there are (5.6.1).
    """

    feature: Literal["fourier", "moments"] | Energy = "fourier"
    areas: Areas = 4
    body: Literal["whole", "upper", "lower"] = "whole"
    radial: int = Field(4, ge=1, le=MOST_RADIAL)
    angular: int = Field(15, ge=1, le=MOST_ANGULAR)

    @model_validator(mode="after")
    def _every_option_counts(self) -> Self:
        for option in sorted(self.model_fields_set & _USED_BY.keys()):
            if self.feature not in _USED_BY[option]:
                raise ValueError(f"the feature {self.feature} has no option {option.replace('_', '-')}")
        if self.body != "whole" and self.areas not in (2, 4, 8):
            raise ValueError("half a body needs 2, 4 or 8 areas")
        return self

    def features(self, silhouettes: Silhouettes) -> Floats:
        if self.feature not in ("fourier", "moments"):
            return energy_features(silhouettes, self.feature)
        areas = split_areas(silhouettes, self.areas, _BOX_PX)
        if self.feature == "moments":
            values = affine_invariants(areas)
        else:
            radius_px = _RADII_M[self.areas] * PIXELS_PER_M
            values = fourier_descriptors(areas, radius_px, radial=self.radial, angular=self.angular)
        kept = {"whole": slice(None), "upper": slice(self.areas // 2), "lower": slice(self.areas // 2, None)}
        return values.reshape(len(silhouettes), self.areas, -1)[:, kept[self.body]]
