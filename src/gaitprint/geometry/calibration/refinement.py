"""Joint refinement of one camera's pose and lens.

The fifteen parameters are in the order of OpenCV's Jacobian: rotation vector, translation, fx, fy, cx, cy and
five distortion coefficients. Weak priors on the lens let few points give a plain camera and many an exact one.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.camera import Camera

POSE, EVERYTHING = 6, 15
# The priors, as standard deviations among ordinary lenses: of k1, k2, p1, p2 and k3; of the principal point, as a share
# of the picture's longer side; and of the ratio of the two focal lengths.
_DISTORTION_SPREADS = (0.2, 0.1, 0.002, 0.002, 0.03)
_CENTRE_SPREAD, _ASPECT_SPREAD = 0.02, 0.01
LEAST_NOISE_PX = 0.5  # No click is more exact, however well a few points fit.
# The damping starts low, as the start is close. The descent ends when a step gains under this share of the cost.
_FIRST_DAMPING, _DAMPING_FACTOR, _LEAST_GAIN, _MOST_STEPS = 1e-5, 10, 1e-5, 40


@dataclass(frozen=True, eq=False)
class Refined:
    """`cost` sums the squares of the errors in pixels and of the priors. `noise_px` is a click's, along one axis."""

    parameters: Floats
    cost: float
    noise_px: float
    focal_std: float

    def camera(self, name: str, size: tuple[int, int]) -> Camera:
        turn, shift, _, distortions = np.split(self.parameters, [3, 6, 10])
        return Camera(
            name, size, _matrix(self.parameters), distortions, np.asarray(cv2.Rodrigues(turn)[0], float), shift
        )


def refine(start: Floats, pixels: Floats, points_m: Floats, size: tuple[int, int], free: int) -> Refined:
    """Levenberg-Marquardt on the first `free` parameters, repeated with the noise that it finds."""
    parameters, noise_px = start, 1.0
    priors, means = _priors(start, size, free)
    for _ in range(2):
        parameters, errors, jacobian = _descend(parameters, pixels, points_m, priors * noise_px, means, free)
        covariance = np.linalg.pinv(jacobian.T @ jacobian, 1e-15, hermitian=True)
        used = float(np.sum(jacobian[: pixels.size] @ covariance * jacobian[: pixels.size]))
        # One made-up error of a pixel keeps a fit with nothing to spare from claiming perfection.
        noise_px = float(np.sqrt((np.sum(errors[: pixels.size] ** 2) + 1) / (max(pixels.size - used, 0) + 1)))
    focal_std_px = max(noise_px, LEAST_NOISE_PX) * np.sqrt(abs(covariance[7, 7])) if free > POSE else 0.0
    return Refined(parameters, float(errors @ errors), noise_px, float(focal_std_px / abs(parameters[7])))


def _priors(start: Floats, size: tuple[int, int], free: int) -> tuple[Floats, Floats]:
    """Rows that give each prior's deviation, in its own spreads, from `parameters - means`."""
    rows = np.zeros((8, EVERYTHING))
    rows[0, 6:8] = np.array([1, -1]) / (_ASPECT_SPREAD * start[7])
    rows[1:, 8:] = np.diag(1 / np.array([*[_CENTRE_SPREAD * max(size)] * 2, *_DISTORTION_SPREADS]))
    return rows * (free > POSE), start


def _descend(
    parameters: Floats, pixels: Floats, points_m: Floats, priors: Floats, means: Floats, free: int
) -> tuple[Floats, Floats, Floats]:
    def linearised(at: Floats) -> tuple[Floats, Floats]:
        projected, jacobian = cv2.projectPoints(points_m, at[:3], at[3:6], _matrix(at), at[10:])
        errors = np.concatenate([projected.ravel() - pixels.ravel(), priors @ (at - means)])
        return errors, np.vstack([jacobian, priors])[:, :free]

    (errors, jacobian), damping = linearised(parameters), _FIRST_DAMPING
    for _ in range(_MOST_STEPS):
        normal, tried = jacobian.T @ jacobian, parameters.copy()
        tried[:free] -= np.linalg.solve(normal + np.diag(damping * np.diag(normal) + 1e-12), jacobian.T @ errors)
        new_errors, new_jacobian = linearised(tried)
        gain = errors @ errors - new_errors @ new_errors
        if gain >= 0:
            parameters, errors, jacobian = tried, new_errors, new_jacobian
            if gain < _LEAST_GAIN * (errors @ errors) + 1e-12:
                break
        damping *= 1 / _DAMPING_FACTOR if gain >= 0 else _DAMPING_FACTOR
    return parameters, errors, jacobian


def _matrix(parameters: Floats) -> Floats:
    fx, fy, cx, cy = parameters[6:10]
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
