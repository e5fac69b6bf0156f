"""Refining an estimated camera along with the pose: a posed body shows feet, lean and heading better than a mask."""

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera
from gaitprint.geometry.calibration.walker.priors import USUAL_STATURE_M, usual_lens
from gaitprint.geometry.calibration.walker.upright import PassGeometry, fit_upright
from gaitprint.matching.fit.posing import Alignment
from gaitprint.matching.fit.template import PIVOT_M, STATURE_M

# The crown, the pivot and the soles, in the body's frame.
_POST_M = np.array([[0, 0, height_m, 1] for height_m in (STATURE_M - PIVOT_M, 0, -PIVOT_M)])


def refined_camera(alignment: Alignment) -> Camera:
    """The camera through which the bodies, as they are posed in the picture, stand on one level and face their way."""
    old = alignment.outlines.camera
    posts_px, lens = old.project(_POST_M @ alignment.poses().mT), usual_lens(old.name, old.size)
    return fit_upright(lens, lambda camera: [_geometry(alignment, posts_px, camera)], stoops=False).camera


def _geometry(alignment: Alignment, posts_px: Floats, camera: Camera) -> PassGeometry:
    rays = camera.rays(posts_px)
    flat = rays[..., 0] + 1j * rays[..., 1]
    (high, _, low), (crown, pivot, soles) = (rays[..., 2] / np.abs(flat)).T, (flat / np.abs(flat)).T
    feet_m = np.column_stack([pivot.real, pivot.imag, low]) * (USUAL_STATURE_M / (high - low))[:, None]
    turn_rad = np.angle(pivot / (alignment.sight @ [1, 1j, 0]))
    return PassGeometry(
        alignment.steps, feet_m, np.angle(crown / soles) / (high - low), alignment.heading_rad + turn_rad
    )
