"""What `auto` stands for, and which of a gallery's walks it uses."""

from collections.abc import Iterable

from gaitprint.core.errors import UsageError
from gaitprint.matching.matcher import Matcher
from gaitprint.matching.registry import get_matcher


def choose(
    method: str | Matcher, enrolled: Iterable[tuple[str, bool]], *, calibrated_probe: bool, probe_in_3d: bool
) -> tuple[Matcher, set[bool]]:
    """Decide which method is used, and on which of a gallery's walks.

    ``auto`` takes one kind of walk that everyone has, since a clip is more like any clip than like its walker's hull.

    Parameters
    ----------
    method : str or Matcher
        As the user gave it.
    enrolled : iterable of (str, bool)
        Each walk's person, and whether it is in 3D.
    calibrated_probe, probe_in_3d : bool
        Whether the probe has a camera's calibration, or is from a rig.

    Returns
    -------
    matcher : Matcher
        The method.
    kinds : set of bool
        The kinds of walk that it is to use. True is 3D.

    Raises
    ------
    UsageError
        If there is no such method or option, or ``auto`` finds no kind that everyone has.
    """
    if isinstance(method, Matcher) or method.partition(":")[0] != "auto":
        return get_matcher(method), {False, True}
    kinds = set(enrolled)
    without_3d, without_2d = ({name for name, _ in kinds if (name, in_3d) not in kinds} for in_3d in (True, False))
    if without_3d and without_2d:
        raise UsageError(
            f"{min(without_3d)} is enrolled only in 2D and {min(without_2d)} only in 3D, which don't compare; "
            "enrol everyone in one way, or rank one kind alone with --method hull-fit or --method fusion"
        )
    in_3d = not without_3d and bool(calibrated_probe or probe_in_3d or without_2d)
    name = "hull-sideview" if probe_in_3d else "hull-fit" if in_3d else "fusion"
    return get_matcher(method.replace("auto", name, 1)), {in_3d}
