"""The walks and signatures of a data set's rows, each worked out once."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from gaitprint.core.arrays import Arrays
from gaitprint.core.camera import Camera, Rig
from gaitprint.core.cluster import files_of
from gaitprint.core.errors import InputError
from gaitprint.core.parallel import on_cluster, parallel_map, result_or_error, try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.evaluation.cache import Cache, Excerpt, digest
from gaitprint.formats.archives import is_archive
from gaitprint.formats.cameras import pick_camera
from gaitprint.formats.datasets.dataset import Dataset
from gaitprint.formats.datasets.tree import Content, Tree
from gaitprint.formats.manifest import ManifestRow
from gaitprint.formats.packing import walk_from_arrays, walk_to_arrays
from gaitprint.intake.sources import read_one_person
from gaitprint.matching.matcher import Signature
from gaitprint.recognition.signatures import SignatureExtractor
from gaitprint.segmentation.choice import segmenter_key

Transform = Callable[[AnyWalk, np.random.Generator], AnyWalk]
"""Changes a walk before it is matched. The generator is seeded by the walk's content. May raise `InputError`."""

PassSignatures = list[Signature] | InputError
"""The signatures of a row's usable passes, or why it has none."""

Measure = TypeVar("Measure")
# Signatures that are kept in memory for the next split or method; the rest are read from the cache again.
_MEMORY_BYTES = 384 << 20
# Fewer walks are measured before idle worker processes have woken.
_FEWEST_TO_SEND = 16
# So many cached walks wait in memory for a cluster: up to half a gigabyte of hulls.
_WALKS_SENT_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Source:
    """One row's footage and how it is read. `key` names the result; `content` is an error if it can't be opened."""

    row: ManifestRow
    content: Content | InputError
    options: ReadOptions
    key: str


@dataclass
class _Memory:
    contents: dict[Path, Content | InputError] = field(default_factory=dict)
    signatures: dict[tuple[str, Transform | None], PassSignatures] = field(default_factory=dict)
    size_bytes: int = 0


@dataclass(frozen=True, eq=False)
class WalkStore:
    """Reads a data set through a cache. `dataclasses.replace` gives one that reads it in another way.

    Attributes
    ----------
    options : ReadOptions
        For every row. With a rig, the rows that are folders of its cameras' footage are carved.
    cameras : Rig or Camera
        Calibrations, from which (or else from the rig) a row's `camera` column picks; or one for all.
    probe_transform, gallery_transform : Transform or None
        What is done to walks before they are matched.
    """

    dataset: Dataset
    cache: Cache
    options: ReadOptions = field(default_factory=ReadOptions)
    cameras: Rig | Camera = ()
    probe_transform: Transform | None = None
    gallery_transform: Transform | None = None
    _memory: _Memory = field(default_factory=_Memory, repr=False)
    _settings: dict[tuple[object, ...], tuple[ReadOptions, str]] = field(init=False, default_factory=dict, repr=False)

    def source(self, row: ManifestRow, without: str = "") -> Source:
        """How a row is read; if it is carved, then `without` that camera."""
        content = self._content(row.path)
        rig = tuple(camera for camera in self.options.rig or () if camera.name != without)
        carved = bool(rig) and isinstance(content, Content) and len(content.parts) > 1
        part = (row.fps, row.start_s, row.end_s, row.stream)
        kind = (part, row.background, carved, without if carved else row.camera)
        if kind not in self._settings:
            options = replace(self.options, rig=rig if carved else None, camera=None if carved else self._camera(row))
            options = row.read_options(replace(options, fps=options.fps or self.dataset.fps))
            background = self._content(options.background) if options.background else None
            plain = replace(options, background=None, segmenter=segmenter_key(options))
            facts = json.dumps(asdict(plain), default=lambda array: array.tolist())
            self._settings[kind] = options, digest([f"{facts} {background}".encode()])
        options, settings = self._settings[kind]
        files = f"{content.sha256} {content.names_sha256}" if isinstance(content, Content) else ascii(row.path)
        return Source(row, content, options, f"{files} {settings}")

    def sources(self, rows: Sequence[ManifestRow]) -> list[Source]:
        """The `source` of each row, with their files hashed in parallel."""
        # What lies in an archive must be unpacked by this process, which will read it.
        new = {row.path: row.path.absolute() for row in rows if row.path not in self._memory.contents}
        plain = {path: whole for path, whole in new.items() if whole.exists() and not is_archive(whole)}
        contents = try_each(partial(_content, self.cache), [*plain.values()], "Hashing", portable=True)
        self._memory.contents.update(zip(plain, contents, strict=True))
        return [self.source(row) for row in rows]

    def walks(self, row: ManifestRow) -> list[AnyWalk]:
        """A row's passes as they were read, or `InputError`."""
        return self.source_walks(self.source(row))

    def source_walks(self, source: Source) -> list[AnyWalk]:
        return _walks(self.cache, self._on_disk(source))

    def each(
        self, measure: Callable[[list[AnyWalk]], Measure], rows: Sequence[ManifestRow]
    ) -> list[Measure | InputError]:
        """`measure` of each row's passes, in parallel."""
        return list(self._map(partial(_measured, measure), self.sources(rows), "Measuring"))

    def read(self, sources: Sequence[Source]) -> list[str | InputError]:
        """Read whatever is not cached. Gives a hash of each source's shapes, or why it is unusable."""
        known = {source.key: self.cache.recall(f"shapes {source.key}") for source in sources}
        missing = {source.key: source for source in sources if known[source.key] is None}
        fresh = self._map(_read, [*missing.values()], "Reading", portable=True)
        known |= zip(missing, fresh, strict=True)
        return [InputError(s.row.name, *found) if isinstance(found := known[s.key], list) else found for s in sources]

    def signatures(
        self, sources: Sequence[Source], extractor: SignatureExtractor, *, probes: bool = False
    ) -> list[PassSignatures]:
        transform = self.probe_transform if probes else self.gallery_transform
        method = f"{extractor.key} {probes and extractor.has_probe_signatures}"
        found = {source.key: self._memory.signatures.get((method + source.key, transform)) for source in sources}
        wanted = {source.key: source for source in sources if found[source.key] is None}
        # A transform is any function, so nothing could name its results in a later run.
        saved = {key: arrays for key in wanted if not transform and (arrays := self.cache.load(method + key))}
        missing = {key: source for key, source in wanted.items() if key not in saved}
        sign = partial(_extract, method, extractor.probe_signature if probes else extractor.signature, transform)
        portable = extractor.portable and not transform and len(missing) >= _FEWEST_TO_SEND
        fresh = self._map(sign, [*missing.values()], "Measuring", portable=portable, in_all=len(self.dataset.rows))
        recalled = ((key, _parted(arrays, wanted[key].row)) for key, arrays in saved.items())
        for key, extracted in chain(recalled, zip(missing, fresh, strict=True)):
            found[key] = extracted
            if self._memory.size_bytes < _MEMORY_BYTES:
                self._memory.signatures[method + key, transform] = extracted
                passes = extracted if isinstance(extracted, list) else []
                self._memory.size_bytes += sum(array.nbytes for signature in passes for array in signature.values())
        return [_named(found[source.key] or [], source.row) for source in sources]

    def _map(
        self,
        job: Callable[[Cache, Source], Measure],
        sources: Sequence[Source],
        label: str,
        portable: bool = False,
        in_all: int = 0,
    ) -> Iterator[Measure]:
        """A job for a cluster takes its walks along if they are cached, and brings back what it adds to the cache."""
        run = partial(parallel_map, label=label, portable=portable, in_all=in_all)
        if not on_cluster():
            yield from run(partial(job, self.cache), [self._on_disk(source) for source in sources])
            return
        size = _WALKS_SENT_AT_ONCE if any(self.cache.holds(source.key) for source in sources) else len(sources) + 1
        for first in range(0, len(sources), size):
            tasks = [(self.cache.excerpt(one.key), self._on_disk(one)) for one in sources[first : first + size]]
            for result, written in run(partial(_with_excerpt, job), tasks, files=_footage):
                self.cache.absorb(written)
                yield result

    def _content(self, path: Path) -> Content | InputError:
        if path not in self._memory.contents:
            try:
                self._memory.contents[path] = self.dataset.tree.content(path)
            except InputError as error:
                self._memory.contents[path] = error.with_traceback(None)
        return self._memory.contents[path]

    def _camera(self, row: ManifestRow) -> Camera | None:
        if isinstance(self.cameras, Camera):
            return self.cameras
        if self.options.camera:
            return self.options.camera
        if not row.camera:
            return self.cameras[0] if len(self.cameras) == 1 else None
        known = (*self.cameras, *(self.options.rig or ()))
        named = next((camera for camera in known if camera.name == row.camera), None)
        return pick_camera(known, row.camera, row.name) if self.cameras and not named else named

    def _on_disk(self, source: Source) -> Source:
        """The source with paths that a worker in any folder can open, if it will have to."""
        if isinstance(source.content, InputError) or self.cache.holds(source.key):
            return source
        real, background = self.dataset.tree.real, source.options.background
        if background and isinstance(self._content(background), Content):
            source = replace(source, options=replace(source.options, background=real(background).absolute()))
        return replace(source, row=source.row.model_copy(update={"path": real(source.row.path).absolute()}))


def _content(cache: Cache, path: Path) -> Content:
    return Tree(cache.remember).content(path)


def _with_excerpt(
    job: Callable[[Cache, Source], Measure], task: tuple[Excerpt, Source]
) -> tuple[Measure, dict[str, bytes]]:
    return job(*task), task[0].written


def _footage(task: tuple[Excerpt, Source]) -> list[Path]:
    excerpt, source = task
    needs_none = excerpt.given or isinstance(source.content, InputError)
    return [] if needs_none else files_of(source.row.path, source.options)


def _walks(cache: Cache, source: Source) -> list[AnyWalk]:
    if isinstance(source.content, InputError):
        raise InputError(source.row.name, source.content.cause, source.content.remedy)
    if (saved := cache.load(source.key)) is None:
        try:
            saved = _joined([walk_to_arrays(walk) for walk in read_one_person(source.row.path, source.options)])
        except InputError as error:
            saved = _joined(error)
        if source.row.path.exists():
            cache.save(source.key, saved)
    if isinstance(passes := _parted(saved, source.row), InputError):
        raise passes
    walks = map(walk_from_arrays, passes)
    return [replace(walk, origin=replace(walk.origin, name=source.row.name)) for walk in walks]


def _measured(measure: Callable[[list[AnyWalk]], Measure], cache: Cache, source: Source) -> Measure | InputError:
    return result_or_error(lambda one: measure(_walks(cache, one)), source)


def _read(cache: Cache, source: Source) -> str | list[str]:
    shapes: str | list[str]
    try:
        walks = _walks(cache, source)
        shapes = digest((walk.silhouettes if isinstance(walk, Walk) else walk.hulls).runs.tobytes() for walk in walks)
    except InputError as error:
        shapes = [error.cause, error.remedy]
    if cache.holds(source.key):
        cache.note(f"shapes {source.key}", shapes)
    return shapes


def _extract(
    method: str, sign: Callable[[AnyWalk], Signature], transform: Transform | None, cache: Cache, source: Source
) -> PassSignatures:
    try:
        walks = _walks(cache, source)
    except InputError as error:
        return error.with_traceback(None)
    signatures, errors = [], []
    for walk in walks:
        try:
            if transform:
                walk = transform(walk, np.random.default_rng([int(source.key[:16], 16), walk.origin.track]))
            signatures.append(sign(walk))
        except InputError as error:
            errors.append(error.with_traceback(None))
    extracted = signatures or errors[0]
    if not transform:
        cache.save(method + source.key, _joined(extracted))
    return extracted


def _joined(passes: list[Arrays] | InputError) -> Arrays:
    if isinstance(passes, InputError):
        return {"error": np.frombuffer(json.dumps([passes.cause, passes.remedy]).encode(), np.uint8)}
    return {f"{number}/{name}": array for number, arrays in enumerate(passes) for name, array in arrays.items()}


def _parted(saved: Arrays, row: ManifestRow) -> list[Arrays] | InputError:
    if "error" in saved:
        return InputError(row.name, *json.loads(saved["error"].tobytes()))
    passes: dict[int, Arrays] = {}
    for key, array in saved.items():
        number, _, name = key.partition("/")
        passes.setdefault(int(number), {})[name] = array
    # A safetensors file gives its arrays in another order each time.
    return [passes[number] for number in sorted(passes)]


def _named(extracted: PassSignatures, row: ManifestRow) -> PassSignatures:
    """Duplicates share their results, but not their names."""
    return InputError(row.name, extracted.cause, extracted.remedy) if isinstance(extracted, InputError) else extracted
