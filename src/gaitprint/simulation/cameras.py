"""The cameras of the simulated sets."""

from dataclasses import replace
from itertools import product

import numpy as np

from gaitprint.core.camera import Camera, Rig

TUNNEL_HEADING_DEG = 90.0


def side_camera(size: tuple[int, int] = (320, 240)) -> Camera:
    """Make a level camera that sees 5.3 m of the x axis from 7 m away, with +x to the right.

    Parameters
    ----------
    size : (int, int), default (320, 240)
        The width and height of its pictures, in pixels.

    Returns
    -------
    Camera
        It is named "side".
    """
    return Camera.looking_at("side", size, 1.32 * size[0], centre_m=(0, -7, 1.1), target_m=(0, 0, 1.1))


def tunnel_rig(size: tuple[int, int] = (640, 480)) -> Rig:
    """Make twelve cameras round a walkway along y: four high at the ends, four high beside it and four low.

    The layout follows the Southampton tunnel [1]_, with room to turn in.

    Parameters
    ----------
    size : (int, int), default (640, 480)
        The width and height of their pictures, in pixels.

    Returns
    -------
    tuple of Camera
        They are named "cam01" to "cam12".

    References
    ----------
    .. [1] Fatimah Abdulsattar, *Identification by a Hybrid 3D/2D Gait Recognition Algorithm*, PhD thesis, University of
       Southampton, 2016, section 3.3.1.
    """
    places = [(1.7, 5.4, 2.5, 1.0), (3.2, 1.6, 2.5, 0.7), (2.3, 4.4, 0.5, 0.85)]
    corners = product(places, [(-1, -1), (1, -1), (1, 1), (-1, 1)])
    return tuple(
        _wide_camera(f"cam{number:02d}", size, focal, (x * east, y * north, z))
        for number, ((x, y, z, focal), (east, north)) in enumerate(corners, 1)
    )


def probe_cameras(size: tuple[int, int] = (640, 480)) -> Rig:
    """Make three cameras that see the tunnel's walkway and take no part in carving.

    Parameters
    ----------
    size : (int, int), default (640, 480)
        The width and height of their pictures, in pixels.

    Returns
    -------
    tuple of Camera
        They are named "side", "rear" and "cctv".
    """
    return (
        _wide_camera("side", size, 0.8, (3.9, 0.1, 2.0)),
        _wide_camera("rear", size, 0.95, (-0.6, -5.2, 1.9)),
        _wide_camera("cctv", size, 1.6, (-6.0, 6.2, 3.8)),
    )


def _wide_camera(name: str, size: tuple[int, int], focal_widths: float, centre_m: tuple[float, ...]) -> Camera:
    camera = Camera.looking_at(name, size, focal_widths * size[0], centre_m=centre_m, target_m=(0, 0, 0.9))
    return replace(camera, distortions=np.array([-0.1, 0.02, 0, 0]))
