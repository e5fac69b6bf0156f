"""Adding people to a gallery."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from gaitprint.api.captured_passes import doubt_of_several
from gaitprint.api.recordings import is_captured, remember_capture
from gaitprint.core.blas import one_blas_thread
from gaitprint.core.cluster import files_of
from gaitprint.core.errors import InputError
from gaitprint.core.names import canonical_name
from gaitprint.core.parallel import try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk
from gaitprint.formats.manifest import read_manifest
from gaitprint.gallery.database import GalleryError, gallery_exists
from gaitprint.gallery.store import Gallery, open_gallery
from gaitprint.intake.sources import PathLike, Source, read_every_pass, read_one_person
from gaitprint.recognition.enrolment import doubt_of_one_walker, enrolled_original


@dataclass(frozen=True)
class EnrolmentRequest:
    """One walk for `enroll_all` to store.

    Parameters
    ----------
    name : str
        Who walks.
    walk : Source
        A video, a folder or archive of frames, a rig's folder, or passes that were read already.
    options : ReadOptions, optional
        How the footage is read. By default all of it, with the segmenter ``auto``.
    consent : str, optional
        A note on the lawful basis, which is kept with the walk.
    confirm : bool, default False
        Store it even if it would give a `DoubtfulEnrolmentError`.
    """

    name: str
    walk: Source
    options: ReadOptions = field(default_factory=ReadOptions)
    consent: str = ""
    confirm: bool = False


@dataclass(frozen=True)
class Enrolment:
    """What became of one walk that was given to `enroll`.

    Attributes
    ----------
    walk : str
        The footage, as it was named.
    name : str
        The person, as the gallery spells them.
    added : bool
        False if the gallery held this footage already.
    passes : int
        How many passes were found in it.
    frames : int
        The usable frames in all of them.
    copy_of : str or None
        The enrolled file of which this one is a copy, if that is why it was not added.
    """

    walk: str
    name: str
    added: bool
    passes: int
    frames: int
    copy_of: str | None = None


def enroll(
    gallery: PathLike,
    name: str,
    walk: Source,
    *,
    options: ReadOptions | None = None,
    consent: str = "",
    confirm: bool = False,
    passphrase: str | None = None,
) -> Enrolment:
    """Store one person's walk in a gallery, creating the gallery if need be.

    Every pass in the footage is stored, as silhouettes or, with a rig, as hulls. No colour picture is kept.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    name : str
        Who walks, in 1 to 200 characters. A name that is enrolled already gets one more walk.
    walk : Source
        A video, a folder or archive of frames, a rig's folder, or passes that were read already.
    options : ReadOptions, optional
        How the footage is read. By default all of it, with the gallery's segmenter where that works.
    consent : str, optional
        A note on the lawful basis, which is kept with the walk.
    confirm : bool, default False
        Store it even if it would raise `DoubtfulEnrolmentError`.
    passphrase : str, optional
        That of an encrypted gallery. A new gallery is encrypted with it.

    Returns
    -------
    Enrolment
        What was stored. The same footage, or a copy of it, is not stored twice.

    Raises
    ------
    DoubtfulEnrolmentError
        If the passes are plainly of different people or plainly not of the person enrolled under that name, or if the
        walk looks like a copy of someone else's.
    InputError
        If the gallery or the footage is unusable, or this very file is enrolled under another name.
    UsageError
        If `name` is empty, too long or holds a control character.

    See Also
    --------
    enroll_all : Many walks, on every core.
    forget : Erase a person again.

    Notes
    -----
    The checks find plain mistakes only. A walk of the wrong person can pass them, so look at who walks.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> gaitprint.enroll("new.gallery", "p01", side_walk(1), consent="form 17").added
    True
    >>> gaitprint.enroll("new.gallery", "p01", side_walk(1)).added
    False
    """
    request = EnrolmentRequest(name, walk, options or ReadOptions(), consent, confirm)
    (result,) = enroll_all(gallery, [request], passphrase=passphrase)
    if isinstance(result, InputError):
        raise result
    return result


def enroll_all(
    gallery: PathLike, requests: Sequence[EnrolmentRequest], *, passphrase: str | None = None
) -> Iterator[Enrolment | InputError]:
    """Store many walks, which are read on every core.

    Nothing happens until you iterate over the result.

    Parameters
    ----------
    gallery : path
        The gallery's file. A new one is made when the first usable walk has been read.
    requests : list of EnrolmentRequest
        The walks and their people, as from `manifest_requests`.
    passphrase : str, optional
        That of an encrypted gallery. A new gallery is encrypted with it.

    Yields
    ------
    Enrolment or InputError
        One for each request, in order. An enrolment is on disk by then. A walk that `enroll` would refuse gives its
        error, and the rest go on.

    Raises
    ------
    InputError
        If the gallery itself can't be read or written.
    UsageError
        If any name is not valid. Nothing is stored then.

    Examples
    --------
    >>> import gaitprint
    >>> from gaitprint.simulation import side_walk
    >>> requests = [gaitprint.EnrolmentRequest(f"p{n}", side_walk(n)) for n in (1, 2)]
    >>> [outcome.name for outcome in gaitprint.enroll_all("new.gallery", requests)]
    ['p1', 'p2']
    """
    names = [canonical_name(request.name) for request in requests]
    read = partial(_examine, Path.cwd())
    with ExitStack() as stack:
        opening = open_gallery(gallery, create=True, passphrase=passphrase)
        # A wrong gallery fails before any footage is read, and a new one is made only for a usable walk.
        store = stack.enter_context(opening) if gallery_exists(gallery) else None
        if store and any(isinstance(one.walk, str | os.PathLike) for one in requests):
            segmenter = store.segmenter()
            requests = [
                replace(one, options=replace(one.options, enrolled_with=one.options.enrolled_with or segmenter))
                for one in requests
            ]
        outcomes = try_each(read, requests, "Enrolling", portable=True, files=_files)
        for request, name, found in zip(requests, names, outcomes, strict=True):
            if isinstance(found, InputError):
                yield found
                continue
            passes, doubt = found
            if doubt and not store:
                yield doubt
                continue
            store = store or stack.enter_context(opening)
            try:
                outcome = _store(store, name, passes, doubt, request)
            except GalleryError:
                raise
            except InputError as error:
                yield error
            else:
                remember_capture(store, passes[0].origin.name, passes[0].origin.sha256)
                yield outcome


def manifest_requests(
    manifest: PathLike, options: ReadOptions, consent: str = "", *, confirm: bool = False
) -> list[EnrolmentRequest]:
    """List the walks that a walks.csv gives for enrolment.

    Parameters
    ----------
    manifest : path
        The walks.csv; see :doc:`/docs/formats`.
    options : ReadOptions
        How every walk is read. A row's own rate, part and stream override it.
    consent : str, optional
        A note for every walk. By default each row's ``consent`` column.
    confirm : bool, default False
        As in `enroll`.

    Returns
    -------
    list of EnrolmentRequest
        One for each row whose role is ``gallery`` or empty, for `enroll_all`.

    Raises
    ------
    InputError
        If the file can't be read, or has no such row.
    """
    rows = [row for row in read_manifest(Path(manifest)) if row.role != "probe"]
    if not rows:
        raise InputError(manifest, "no row has the role gallery, or no role", "mark the rows to enrol as gallery")
    return [
        EnrolmentRequest(row.subject, row.path, row.read_options(options), consent or row.label("consent"), confirm)
        for row in rows
    ]


@one_blas_thread()
def _store(
    gallery: Gallery, name: str, passes: Sequence[AnyWalk], doubt: InputError | None, request: EnrolmentRequest
) -> Enrolment:
    origin = passes[0].origin
    outcome = Enrolment(origin.name, name, False, len(passes), sum(map(len, passes)))
    # What was confirmed once is not questioned when the command is run again.
    if gallery.holds(name, origin, request.options):
        return outcome
    if doubt:
        raise doubt
    if not request.confirm and (original := enrolled_original(gallery, name, passes)):
        return replace(outcome, copy_of=original.file_name)
    return replace(outcome, added=gallery.add(name, passes, request.options, request.consent))


def _files(request: EnrolmentRequest) -> list[Path]:
    return [path.absolute() for path in files_of(request.walk, request.options)]


def _examine(folder: Path, request: EnrolmentRequest) -> tuple[list[AnyWalk], InputError | None]:
    if not request.confirm and isinstance(request.walk, str | os.PathLike) and is_captured(folder / request.walk):
        passes = _read(folder, request, read_every_pass)
        return passes, doubt_of_several(passes)
    passes = _read(folder, request, read_one_person)
    return passes, None if request.confirm else doubt_of_one_walker(passes)


def _read(
    folder: Path, request: EnrolmentRequest, read: Callable[[Source, ReadOptions], list[AnyWalk]]
) -> list[AnyWalk]:
    """A cluster's workers run in other folders, so paths are taken from `folder`; results keep them as typed."""
    if not isinstance(request.walk, str | os.PathLike) or folder == Path.cwd():
        return read(request.walk, request.options)
    typed, path, background = os.fspath(request.walk), folder / request.walk, request.options.background
    try:
        passes = read(path, replace(request.options, background=background and folder / background))
    except InputError as error:
        raise InputError(typed if error.source == str(path) else error.source, error.cause, error.remedy) from None
    return [replace(walk, origin=replace(walk.origin, name=typed)) for walk in passes]
