"""The strength of the evidence that a walker is one enrolled person."""

from collections.abc import Sequence

from gaitprint.core.names import canonical_name
from gaitprint.core.reading import ReadOptions
from gaitprint.intake.sources import PathLike, Source
from gaitprint.matching.matcher import Matcher
from gaitprint.recognition.recogniser import Recogniser
from gaitprint.recognition.results import Verification
from gaitprint.recognition.settings import Settings


def verify(
    gallery: PathLike,
    name: str,
    walk: Source,
    *,
    reference: PathLike | None = None,
    cohort: Sequence[Source] = (),
    method: str | Matcher = "auto",
    options: ReadOptions | None = None,
    passphrase: str | None = None,
    reference_passphrase: str | None = None,
) -> Verification:
    """Weigh the evidence that a walker is one enrolled person.

    The result is a likelihood ratio: how much likelier this walk is if the walker is `name` than if the walker is
    another person of the reference population.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        The enrolled person in question.
    walk : Source
        A video, a folder or archive of frames, a rig's folder, or passes that were read already. All its passes are
        taken for one person's.
    reference : path, optional
        A gallery of other people who could have been the walker. By default the others in `gallery`.
    cohort : list of Source, optional
        Other people who were filmed by the same camera: a walk of each, or walks.csv files that list them. Ten or more
        are the reference. They are not stored.
    method : str or Matcher, default "auto"
        How walks are compared: a name with any options, such as ``"gei"`` or ``"hull-keyframes:areas=4"``, or a method
        of your own. ``"auto"`` picks the best for the gallery and the clip.
    options : ReadOptions, optional
        How `walk` and the cohort are read.
    passphrase : str, optional
        That of an encrypted gallery.
    reference_passphrase : str, optional
        That of an encrypted `reference`.

    Returns
    -------
    Verification
        The ratio as ``log10_lr``, with its interval, its wording and its limits.

    Raises
    ------
    InputError
        If a gallery or the walk is unusable, or no one of that name is enrolled. Also if a ratio would mislead, as with
        under ten other people or with footage that is itself enrolled. The error says why.
    UsageError
        If there is no such method, or it doesn't suit the gallery and the options.

    See Also
    --------
    compare : The same question of two clips, with no gallery.
    write_case_report : The result as a page, with pictures.

    Notes
    -----
    A ratio is not the probability that the walker is `name`. It can be no larger than the reference supports: 45 with
    ten people. Clothes, shoes and the view all change a silhouette, so read the result's ``limits``. The model is in
    :doc:`/docs/evidence`.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> for n in range(1, 12):
    ...     _ = gaitprint.enroll("new.gallery", f"p{n}", side_walk(n))
    >>> result = gaitprint.verify("new.gallery", "p3", side_walk(3, take=1))
    >>> result.log10_lr > 0, result.reference.people
    (True, 10)
    """
    name, options = canonical_name(name), options or ReadOptions()
    settings = Settings(
        gallery, options, method, reference, cohort, passphrase=passphrase, reference_passphrase=reference_passphrase
    )
    return Recogniser.for_person(settings, name).verify(name, walk)
