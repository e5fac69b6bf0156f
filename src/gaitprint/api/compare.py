"""Two clips and no gallery: a known person's, and a questioned one."""

from collections.abc import Sequence
from dataclasses import replace

from gaitprint.api.casework.findings import weight_of
from gaitprint.core.blas import one_blas_thread
from gaitprint.core.errors import InputError
from gaitprint.core.notices import keeping_notices, warn
from gaitprint.core.reading import ReadOptions
from gaitprint.gallery.store import as_enrolled
from gaitprint.intake.pairs import Clip, segmented_alike
from gaitprint.intake.sources import PathLike, Source, read_one_person
from gaitprint.matching.matcher import Matcher
from gaitprint.recognition.enrolment import unlike_tracks
from gaitprint.recognition.settings import Settings
from gaitprint.recognition.two_clips import ClipComparison, compare_passes
from gaitprint.reports.files import require_replaceable, write_text
from gaitprint.reports.two_clips import comparison_page

_KNOWN_OPTIONS = ("track", "start", "end", "fps", "rig")


@one_blas_thread()
def compare(
    known: Source,
    questioned: Source,
    *,
    reference: PathLike | None = None,
    cohort: Sequence[Source] = (),
    method: str | Matcher = "auto",
    options: ReadOptions | None = None,
    known_options: ReadOptions | None = None,
    reference_passphrase: str | None = None,
) -> ClipComparison:
    """Compare a questioned walk with a known person's, with no gallery.

    Two clips alone show how alike the walks are, but not how alike other people would be. Give ten or more other
    people, as a `reference` or a `cohort`, to get a likelihood ratio too. Nothing is stored.

    Parameters
    ----------
    known, questioned : Source
        A video, a folder or archive of frames, a rig's folder, or passes that were read already. All the passes of each
        are pooled, and one segmenter reads both where it can.
    reference : path, optional
        A gallery of other people who could have been the walker, filmed as the known person was.
    cohort : list of Source, optional
        Other people who were filmed by the questioned clip's camera: a walk of each, or walks.csv files that list them.
    method : str or Matcher, default "auto"
        How walks are scored for the ratio, as in `identify`.
    options : ReadOptions, optional
        How `questioned` and the cohort are read.
    known_options : ReadOptions, optional
        How `known` is read. By default whole, with the rate, segmenter, masks and rig of `options`.
    reference_passphrase : str, optional
        That of an encrypted `reference`.

    Returns
    -------
    ClipComparison
        The likeness of each region of the body, and how the filming differs. Where its ``log10_lr`` is None,
        ``no_ratio`` says why and ``to_film`` what would help.

    Raises
    ------
    InputError
        If a clip is unusable or shows several people, or the reference or the whole cohort can't be read.
    UsageError
        If there is no such method, or it doesn't suit the clips.

    See Also
    --------
    write_comparison_report : The result as a page, with pictures.

    Notes
    -----
    A high likeness is no evidence by itself, since any two people's silhouettes overlap a great deal. See
    :doc:`/docs/compare`.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> result = gaitprint.compare(side_walk(1), side_walk(1, take=1))
    >>> print(result.log10_lr)
    None
    >>> others = [side_walk(n) for n in range(2, 12)]
    >>> gaitprint.compare(side_walk(1), side_walk(1, take=1), cohort=others).log10_lr > 0
    True
    """
    options = options or ReadOptions()
    known_options = known_options or shared_options(options)
    settings = Settings(None, options, method, reference, cohort, reference_passphrase=reference_passphrase)
    if reference is not None:
        options = as_enrolled(options, reference, reference_passphrase)
        known_options = replace(known_options, enrolled_with=options.enrolled_with)
    with keeping_notices() as notices:
        known_passes, passes = segmented_alike(_known_clip(known, known_options), _clip(questioned, options))
        if len(used := {walk.segmenter for walk in (*known_passes, *passes)} - {""}) > 1:
            text = (
                f"the two clips' masks are made in different ways ({', '.join(sorted(used))}), so they match less well"
            )
            warn("conditions", passes[0].origin.name, text)
        result = compare_passes(known_passes, passes, settings, known_options)
    later = result.verification.notices if result.verification else ()
    return replace(result, notices=list(dict.fromkeys([*notices, *later])))


def write_comparison_report(path: PathLike, result: ClipComparison) -> None:
    """Write what `compare` gave as one self-contained HTML page.

    Parameters
    ----------
    path : path
        The file to write. Only its owner can read it.
    result : ClipComparison
        From `compare`.

    Raises
    ------
    InputError
        If `path` can't be written, or is a file that gaitprint did not write. That file is kept.
    """
    require_replaceable(path)
    write_text(path, comparison_page(result, weight_of(result.verification) if result.verification else None))


def shared_options(options: ReadOptions) -> ReadOptions:
    """Those of the questioned clip's options that hold for the known clip too."""
    names = ("fps", "segmenter", "masks", "rig", "voxel_m", "dissent")
    return ReadOptions(**{name: getattr(options, name) for name in names})


def _clip(source: Source, options: ReadOptions) -> Clip:
    passes = read_one_person(source, options)
    if cause := unlike_tracks(passes):
        raise InputError(passes[0].origin.name, cause, "say which with --track; `gaitprint segment` shows them")
    return Clip(source, options, passes)


def _known_clip(source: Source, options: ReadOptions) -> Clip:
    try:
        return _clip(source, options)
    except InputError as error:
        remedy = error.remedy
        for name in _KNOWN_OPTIONS:
            remedy = remedy.replace(f"--{name}", f"--known-{name}")
        raise InputError(error.source, error.cause, remedy) from None
