"""Passes, wherever they are kept: in a gallery, in memory, or in a data set (see `evaluation/folds.py`)."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from gaitprint.core.errors import InputError
from gaitprint.core.notices import warn
from gaitprint.core.parallel import try_each
from gaitprint.core.walk import AnyWalk, HullWalk
from gaitprint.gallery.signatures import signatures_of
from gaitprint.gallery.store import Gallery, open_gallery, passes_changed
from gaitprint.intake.sources import PathLike
from gaitprint.matching.matcher import Signature
from gaitprint.recognition.signatures import SignatureExtractor


class PassSource(Protocol):
    """It knows each of its passes by a key."""

    def signatures(self, keys: Sequence[Any], extractor: SignatureExtractor) -> list[Signature | None]:
        """None for a pass that the method can't use."""

    def walks(self, keys: Sequence[Any]) -> list[AnyWalk]: ...


@dataclass(frozen=True, eq=False)
class PassRef:
    """One pass of `person`, which is loaded only when it is needed.

    Attributes
    ----------
    name : str
        Of its file.
    recording : Hashable
        Passes that share it were filmed together.
    sha256, part : str
        Of its file, and which part of that it was read from.
    """

    person: str
    name: str
    recording: Hashable
    in_3d: bool
    sha256: str
    part: str
    source: PassSource = field(repr=False)
    key: Any = field(repr=False)
    segmenter: str = ""


PassSignatures = dict[PassRef, Signature]


def extract_signatures(passes: Iterable[PassRef], extractor: SignatureExtractor) -> PassSignatures:
    """The signatures of the passes that the method can use, in their order."""
    passes, found = list(passes), dict[PassRef, Signature | None]()
    for source, own in _by_source(passes).items():
        found |= zip(own, source.signatures([one.key for one in own], extractor), strict=True)
    return {one: signature for one in passes if (signature := found[one]) is not None}


def walks_of(passes: Iterable[PassRef]) -> list[AnyWalk]:
    passes, found = list(passes), dict[PassRef, AnyWalk]()
    for source, own in _by_source(passes).items():
        found |= zip(own, source.walks([one.key for one in own]), strict=True)
    return [found[one] for one in passes]


def gallery_passes(path: PathLike, passphrase: str | None = None, name: str | None = None) -> list[PassRef]:
    """Everyone's passes or one person's. Each `key` is a `StoredPass`. The file is not held open."""
    source = _GalleryPasses(path, passphrase)
    with open_gallery(path, passphrase=passphrase) as gallery:
        return [
            PassRef(
                one.person, one.file_name, one.recording_id, one.in_3d, one.sha256, one.part, source, one, one.segmenter
            )
            for one in gallery.passes(name)
        ]


def memory_passes(walks: Sequence[AnyWalk], person: str = "", *, probes: bool = False) -> list[PassRef]:
    """One person's passes that have been read already. If none has a signature, `InputError` is raised."""
    source = _MemoryPasses(probes)
    return [
        PassRef(
            person, w.origin.name, w.origin.name, isinstance(w, HullWalk), w.origin.sha256, "", source, w, w.segmenter
        )
        for w in walks
    ]


def _by_source(passes: Sequence[PassRef]) -> dict[PassSource, list[PassRef]]:
    groups: dict[PassSource, list[PassRef]] = {}
    for one in passes:
        groups.setdefault(one.source, []).append(one)
    return groups


@dataclass(eq=False)
class _GalleryPasses:
    path: PathLike
    passphrase: str | None = field(repr=False)
    read_before: bool = False

    def signatures(self, keys: Sequence[Any], extractor: SignatureExtractor) -> list[Signature | None]:
        with open_gallery(self.path, passphrase=self.passphrase) as gallery:
            self._require_still_there(gallery, keys)
            found = signatures_of(gallery, keys, extractor.key, extractor.signature, portable=extractor.portable)
        return list(map(found.get, keys))

    def walks(self, keys: Sequence[Any]) -> list[AnyWalk]:
        with open_gallery(self.path, passphrase=self.passphrase) as gallery:
            self._require_still_there(gallery, keys)
            return [gallery.walk(stored.id) for stored in keys]

    def _require_still_there(self, gallery: Gallery, keys: Sequence[Any]) -> None:
        """The number of an erased pass can be given to someone else's."""
        if self.read_before and gallery.passes_by_id(one.id for one in keys) != list(keys):
            raise passes_changed(self.path)
        self.read_before = True


@dataclass(frozen=True, eq=False)
class _MemoryPasses:
    probes: bool

    def signatures(self, keys: Sequence[Any], extractor: SignatureExtractor) -> list[Signature | None]:
        results = list(try_each(extractor.probe_signature if self.probes else extractor.signature, keys, "Measuring"))
        errors = {walk: result for walk, result in zip(keys, results, strict=True) if isinstance(result, InputError)}
        if len(errors) == len(results):
            raise errors[max(errors, key=len)]
        for walk, error in errors.items():
            warn("pass-left-out", error.source, f"track {walk.origin.track} is left out: {error.cause}")
        return [None if isinstance(result, InputError) else result for result in results]

    def walks(self, keys: Sequence[Any]) -> list[AnyWalk]:
        return list(keys)
