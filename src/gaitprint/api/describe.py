"""Describing a walker whom no gallery knows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gaitprint.core.blas import one_blas_thread
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.notices import warn
from gaitprint.core.parallel import try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk
from gaitprint.gallery.store import as_enrolled, open_gallery
from gaitprint.intake.sources import PathLike, Source, read_one_person, read_passes
from gaitprint.matching.distinctiveness import FEWEST_PEOPLE, Distinctiveness, distinctiveness
from gaitprint.motion.pace import any_rhythm
from gaitprint.motion.traits import Traits, measure_pass, profile
from gaitprint.reports.description import description_plot, write_description
from gaitprint.reports.files import require_replaceable, write_text

_PASSES_IN_MEMORY = 256


@dataclass(frozen=True, eq=False)
class Description:
    """What `describe` measured of one walker.

    Attributes
    ----------
    walk : str
        The footage, as it was named.
    traits : Traits
        Each is a median over the passes, in which precise passes count for more.
    distinctiveness : Distinctiveness or None
        How unusual the traits are in the gallery, if one was given.
    passes : list of Walk or HullWalk
        Those that could be measured.
    uncertainty : Traits
        Half the width of each trait's 95% interval, in the trait's own unit.
    left_out : dict of {str: str}
        For each trait that is None, why.
    """

    walk: str
    traits: Traits
    distinctiveness: Distinctiveness | None
    passes: Sequence[AnyWalk] = field(repr=False)
    uncertainty: Traits
    left_out: Mapping[str, str]


@one_blas_thread()
def describe(
    walk: Source,
    *,
    options: ReadOptions | None = None,
    gallery: PathLike | None = None,
    passphrase: str | None = None,
    plot: Path | None = None,
    report: Path | None = None,
) -> Description:
    """Measure a walker's cadence, stride, symmetry, posture and build.

    Each trait comes with its uncertainty, or is left out with the reason.

    Parameters
    ----------
    walk : Source
        A video, a folder or archive of frames, a rig's folder, or passes that were read already. It must show one
        person.
    options : ReadOptions, optional
        How the footage is read. A ``camera`` or a ``rig`` adds stature, stride and speed in metres.
    gallery : path, optional
        A gallery of five people or more, among whom to say how unusual the walker is.
    passphrase : str, optional
        That of an encrypted gallery.
    plot : Path, optional
        An SVG file to write, with the longest pass's seven ellipses and how they move.
    report : Path, optional
        An HTML page to write, with the traits and that plot.

    Returns
    -------
    Description
        The traits and their uncertainties.

    Raises
    ------
    InputError
        If no pass is usable, several people walk at once, the gallery is too small, or an output would replace a file
        that gaitprint did not write.
    UsageError
        If the name of `plot` doesn't end in ``.svg``.

    Notes
    -----
    Most traits need a view from the side, and cadence needs a frame rate. They describe a person; they are no weight of
    evidence. See :doc:`/docs/describe`. The ellipses, and the idea of such a description, are from [1]_.

    References
    ----------
    .. [1] Lily Lee, *Gait Analysis for Classification*, PhD thesis, MIT, 2002, sections 2.2 and 7.4.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> found = gaitprint.describe(side_walk(1))
    >>> 90 < found.traits.cadence_steps_per_min < 130
    True
    >>> "stature_m" in found.left_out
    True
    """
    if plot and Path(plot).suffix.lower() != ".svg":
        raise UsageError(f"the plot is an SVG file, so its name must end in .svg, unlike {plot}")
    for path in filter(None, (plot, report)):
        require_replaceable(path)
    options = options if gallery is None else as_enrolled(options or ReadOptions(), gallery, passphrase)
    passes = _one_walkers_passes(walk, options)
    outcomes = dict(zip(passes, try_each(measure_pass, passes, "Measuring"), strict=True))
    usable = {one: found for one, found in outcomes.items() if not isinstance(found, InputError)}
    errors = [error for error in outcomes.values() if isinstance(error, InputError)]
    if not usable:
        raise errors[0]
    for error in errors:
        warn("pass-left-out", error.source, f"a pass is left out: {error.reason}")
    found, longest = profile(list(usable.values())), max(usable, key=len)
    name = longest.origin.name
    among = None if gallery is None else distinctiveness(found, _population(gallery, passphrase), name)
    if plot:
        write_text(plot, description_plot(longest))
    if report:
        write_description(report, longest, found, among)
    return Description(name, found.traits, among, list(usable), found.uncertainty, found.left_out)


def _one_walkers_passes(walk: Source, options: ReadOptions | None) -> list[AnyWalk]:
    """What takes no steps, such as a curtain that the walker stirs, is not a second person."""
    passes = read_passes(walk, options)
    rhythms = try_each(any_rhythm, passes, "Finding the steps")
    stepping = [one for one, rhythm in zip(passes, rhythms, strict=True) if not isinstance(rhythm, InputError)]
    return read_one_person(stepping or passes[:1])


def _population(gallery: PathLike, passphrase: str | None) -> list[Traits]:
    people = defaultdict(list)
    with open_gallery(gallery, passphrase=passphrase) as store:
        passes = store.passes()
        for first in range(0, len(passes), _PASSES_IN_MEMORY):
            batch = passes[first : first + _PASSES_IN_MEMORY]
            walks = [store.walk(stored.id) for stored in batch]
            for stored, found in zip(batch, try_each(measure_pass, walks, "Measuring the gallery"), strict=True):
                if not isinstance(found, InputError):
                    people[stored.person].append(found)
    if len(people) < FEWEST_PEOPLE:
        cause = f"{len(people)} people here can be described, which is too few to say what is usual"
        raise InputError(gallery, cause, f"enrol at least {FEWEST_PEOPLE}, or leave out --gallery")
    return [profile(own).traits for own in people.values()]
