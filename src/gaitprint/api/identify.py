"""Ranking the people of a gallery against new walks."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.parallel import try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.formats.destinations import file_name
from gaitprint.formats.footage import open_footage
from gaitprint.formats.stream import is_address, open_stream
from gaitprint.intake.sources import PathLike, Source
from gaitprint.intake.walks import stream_walks
from gaitprint.matching.matcher import Matcher
from gaitprint.recognition.recogniser import Recogniser
from gaitprint.recognition.results import Identification
from gaitprint.recognition.settings import FALSE_ALARM_RATE, Settings

_LONGEST_STEM = 50


class Identifier:
    """A gallery that is loaded and fitted once, to identify any number of walks.

    It keeps the people that the gallery had when it was made, and doesn't hold the file open.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    method : str or Matcher, default "auto"
        How walks are compared: a name with any options, such as ``"gei"`` or ``"hull-keyframes:areas=4"``, or a method
        of your own. ``"auto"`` picks the best for the gallery and the clip.
    options : ReadOptions, optional
        How every walk and the cohort are read.
    cohort : list of Source, optional
        Other people who were filmed by the same camera: a walk of each, or walks.csv files that list them.
    top : int, default 5
        How many candidates a result lists.
    false_alarm_rate : float, default 0.01
        The share of strangers that may be called a match, between 0 and 1.
    passphrase : str, optional
        That of an encrypted gallery.

    Raises
    ------
    InputError
        If the gallery or the cohort is unusable, or the method can use none of the enrolled walks.
    UsageError
        If an argument is out of range, or the method doesn't exist or doesn't suit the gallery.

    See Also
    --------
    gaitprint.identify : The same for one walk, with notes on what a result means.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> for n in (1, 2, 3):
    ...     _ = gaitprint.enroll("new.gallery", f"p{n}", side_walk(n))
    >>> identifier = gaitprint.Identifier("new.gallery", top=1)
    >>> [result.candidates[0].name for result in identifier.identify_all([side_walk(2, 1), side_walk(3, 1)])]
    ['p2', 'p3']
    """

    def __init__(
        self,
        gallery: PathLike,
        *,
        method: str | Matcher = "auto",
        options: ReadOptions | None = None,
        cohort: Sequence[Source] = (),
        top: int = 5,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        passphrase: str | None = None,
    ) -> None:
        settings = Settings(gallery, options or ReadOptions(), method, None, cohort, top, false_alarm_rate, passphrase)
        self.recogniser = Recogniser.for_search(settings)

    def identify(self, walk: Source, *, one_person: bool = False) -> list[Identification]:
        """Rank the gallery's people against one walk.

        Parameters
        ----------
        walk : Source
            A video, a folder or archive of frames, a rig's folder, or passes that were read already.
        one_person : bool, default False
            Take all its passes for one person's, and give a single result.

        Returns
        -------
        list of Identification
            One for each pass that the method can use, or a single one.

        Raises
        ------
        InputError
            If the walk is unusable.
        """
        return self.recogniser.identify(walk, one_person=one_person)

    def identify_all(
        self, walks: Sequence[Source], *, one_person: bool = False
    ) -> Iterator[Identification | InputError]:
        """Rank the gallery's people against many walks, on every core.

        Parameters
        ----------
        walks : list of Source
            The footage, or passes that were read already.
        one_person : bool, default False
            Give a single result for each walk.

        Yields
        ------
        Identification or InputError
            The results of each walk, in order. An unusable walk gives its error, and the rest go on.
        """
        for results in self.recogniser.identify_all(walks, one_person=one_person):
            yield from [results] if isinstance(results, InputError) else results

    def follow(self, source: PathLike) -> Iterator[Identification | InputError]:
        """Identify each pass as soon as it ends, in a long recording or a live stream.

        Memory doesn't grow with the length. Tracks are numbered in the order in which they end.

        Parameters
        ----------
        source : path or str
            Footage, or a stream's address such as ``rtsp://...``.

        Yields
        ------
        Identification or InputError
            One for each pass. If the footage fails, or ends with no walk in it, that error comes last.

        Raises
        ------
        UsageError
            If the options have a rig or a track.
        """
        options = self.recogniser.options
        if options.rig or options.track:
            raise UsageError("following takes one camera and every track")
        try:
            with (open_stream if is_address(source) else open_footage)(os.fspath(source), options) as footage:
                for walk in stream_walks(footage, options):
                    yield from try_each(self.rank, [[walk]], "Identifying")
        except InputError as error:
            yield error

    def rank(self, passes: Sequence[AnyWalk]) -> Identification:
        """Rank the gallery's people against one person's passes.

        Parameters
        ----------
        passes : list of Walk or HullWalk
            As from `read_passes`.

        Returns
        -------
        Identification
            For all the passes together.

        Raises
        ------
        InputError
            If the method can use none of them.
        """
        return self.recogniser.rank(passes)

    def renderings(self, result: Identification) -> tuple[Walk, dict[str, Walk]]:
        """Draw each candidate's 3D walk as the clip's camera would have seen it.

        Parameters
        ----------
        result : Identification
            From this identifier.

        Returns
        -------
        probe : Walk
            The result's longest pass.
        candidates : dict of {str: Walk}
            By name, each candidate's closest walk, at the times of that pass.

        Raises
        ------
        UsageError
            Unless the gallery is in 3D and the clip is from one camera.
        """
        return result.comparison.renderings([one.name for one in result.candidates])

    def write_overlays(self, result: Identification, folder: PathLike) -> list[Path]:
        """Write the `renderings` over the walker, as a picture and a video.

        Parameters
        ----------
        result : Identification
            From this identifier.
        folder : path
            Where to write them. They are named after the walk and its track.

        Returns
        -------
        list of Path
            The files that were written.

        Raises
        ------
        UsageError
            Unless the gallery is in 3D and the clip is from one camera.
        """
        from gaitprint.reports.overlays import write_overlays

        probe, candidates = self.renderings(result)
        walk = file_name(Path(result.walk).stem[:_LONGEST_STEM])
        stem = f"{walk}-{probe.origin.sha256[:8]}-track{probe.origin.track}"
        return write_overlays(folder, probe, candidates, stem=stem)


def identify(
    gallery: PathLike,
    walk: Source,
    *,
    method: str | Matcher = "auto",
    options: ReadOptions | None = None,
    cohort: Sequence[Source] = (),
    one_person: bool = False,
    top: int = 5,
    false_alarm_rate: float = FALSE_ALARM_RATE,
    passphrase: str | None = None,
) -> list[Identification]:
    """Rank a gallery's people against each walker in some footage.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    walk : Source
        A video, a folder or archive of frames, a rig's folder, or passes that were read already.
    method : str or Matcher, default "auto"
        How walks are compared: a name with any options, such as ``"gei"`` or ``"hull-keyframes:areas=4"``, or a method
        of your own. ``"auto"`` picks the best for the gallery and the clip.
    options : ReadOptions, optional
        How `walk` and the cohort are read. By default whole, with the gallery's segmenter where that works.
    cohort : list of Source, optional
        Other people who were filmed by the same camera: a walk of each, or walks.csv files that list them. Each
        candidate's score is measured from theirs for that candidate. They are not stored.
    one_person : bool, default False
        Take all the passes for one person's, and give a single result.
    top : int, default 5
        How many candidates a result lists.
    false_alarm_rate : float, default 0.01
        The share of strangers that may be called a match, between 0 and 1.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    list of Identification
        One for each pass that the method can use, or with `one_person` a single one.

    Raises
    ------
    InputError
        If the gallery, the cohort or the walk is unusable.
    UsageError
        If an argument is out of range, or the method doesn't exist or doesn't suit the gallery.

    See Also
    --------
    Identifier : Load the gallery once for many walks.
    verify : The strength of the evidence for one person.

    Notes
    -----
    Someone always comes first, even if the walker is a stranger, so read the result's ``decision``. It is
    ``"undecided"`` with under ten people enrolled. The false-alarm rate comes from a model of strangers' scores
    (:doc:`/docs/evidence`); `evaluate` measures it on your own footage.

    The ``ellipse`` methods are those of [1]_, and the ``hull`` methods but ``hull-fit`` follow [2]_.

    References
    ----------
    .. [1] Lily Lee, *Gait Analysis for Classification*, PhD thesis, MIT, 2002, chapters 3 and 4.
    .. [2] Fatimah Abdulsattar, *Identification by a Hybrid 3D/2D Gait Recognition Algorithm*, PhD thesis, University of
       Southampton, 2016, section 3.3 and chapters 5 to 7.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> for n in (1, 2, 3):
    ...     _ = gaitprint.enroll("new.gallery", f"p{n}", side_walk(n))
    >>> (result,) = gaitprint.identify("new.gallery", side_walk(2, take=1))
    >>> result.candidates[0].name, result.decision
    ('p2', 'undecided')
    """
    settings = Settings(gallery, options or ReadOptions(), method, None, cohort, top, false_alarm_rate, passphrase)
    return Recogniser.for_search(settings).identify(walk, one_person=one_person)
