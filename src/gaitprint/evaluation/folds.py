"""Keeping probes out of what they are matched with: probes that may meet the same gallery share one fit."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gaitprint.core.arrays import Integers
from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.walk import AnyWalk
from gaitprint.evaluation.protocols import Split
from gaitprint.evaluation.store import PassSignatures, Source, WalkStore
from gaitprint.formats.datasets.tree import Content
from gaitprint.matching.choice import choose
from gaitprint.matching.matcher import Matcher, Signature
from gaitprint.matching.registry import method_name
from gaitprint.recognition.index import Index
from gaitprint.recognition.passes import PassRef
from gaitprint.recognition.signatures import SignatureExtractor, conditions_of

_SAME_PLACE_M = 0.01


@dataclass(frozen=True, eq=False)
class _RowPasses:
    """A data set as a source of passes. A key is the place of a row in `sources`, and a track."""

    store: WalkStore
    sources: Sequence[Source]
    probes: bool

    def passes(self, place: int, extracted: PassSignatures) -> dict[PassRef, Signature]:
        """Those of one row, from its signatures."""
        if isinstance(extracted, InputError):
            return {}
        source = self.sources[place]
        row, sha256 = source.row, source.content.sha256 if isinstance(source.content, Content) else ""
        facts = row.subject, row.name, row.recording or place, bool(source.options.rig), sha256, "", self
        tracks = conditions_of(extracted).track.tolist()
        return {PassRef(*facts, (place, track)): one for track, one in zip(tracks, extracted, strict=True)}

    def signatures(self, keys: Sequence[tuple[int, int]], extractor: SignatureExtractor) -> list[Signature | None]:
        places = list(dict.fromkeys(place for place, _ in keys))
        rows = self.store.signatures([self.sources[place] for place in places], extractor, probes=self.probes)
        found = {one.key: s for row in zip(places, rows, strict=True) for one, s in self.passes(*row).items()}
        return list(map(found.get, keys))

    def walks(self, keys: Sequence[tuple[int, int]]) -> list[AnyWalk]:
        places = dict.fromkeys(place for place, _ in keys)
        found = {(place, w.origin.track): w for place in places for w in self.store.source_walks(self.sources[place])}
        return [found[key] for key in keys]


@dataclass(frozen=True, eq=False)
class Fold:
    """Some of a split's probes, and its gallery without the rows that are `barred` for them.

    Hulls are carved without the probes' own camera, if it belongs to the rig.
    """

    matcher: Matcher
    probes: Integers
    barred: frozenset[int]
    store: WalkStore = field(repr=False)
    gallery: Sequence[Source] = field(repr=False)
    sources: Sequence[Source] = field(repr=False)

    def probe_passes(self, part: slice = slice(None)) -> list[dict[PassRef, Signature] | InputError]:
        """For each probe, its usable passes or why it has none."""
        source, places = _RowPasses(self.store, self.sources, probes=True), range(len(self.sources))[part]
        rows = zip(
            places,
            self.store.signatures(self.sources[part], SignatureExtractor(self.matcher), probes=True),
            strict=True,
        )
        return [
            extracted if isinstance(extracted, InputError) else source.passes(place, extracted)
            for place, extracted in rows
        ]

    def index(self) -> tuple[Index, list[InputError]]:
        """Of the gallery, with its unusable rows. It is made anew, as leaving one out makes too many to keep."""
        source, extractor = _RowPasses(self.store, self.gallery, probes=False), SignatureExtractor(self.matcher)
        places = [place for place in range(len(self.gallery)) if place not in self.barred]
        rows = self.store.signatures([self.gallery[place] for place in places], extractor)
        known = {one: s for row in zip(places, rows, strict=True) for one, s in source.passes(*row).items()}
        return Index(extractor, known), [extracted for extracted in rows if isinstance(extracted, InputError)]


def gallery_rows(index: Index) -> list[int]:
    """For each pass of a fold's index, its row in the split's gallery."""
    return [one.key[0] for one in index.known]


def plan_folds(store: WalkStore, split: Split, method: str | Matcher) -> list[Fold]:
    gallery, probes = store.sources(split.gallery), store.sources(split.probes)
    kinds = [(source.row.subject, bool(source.options.rig)) for source in gallery]
    in_3d = any(carved for _, carved in kinds)
    # A study's transform may be what gives the probes a camera.
    any_camera = bool(store.probe_transform) or any(probe.options.camera for probe in probes)
    matchers, unused = {}, {}
    for calibrated, carved in {_kind(probe) for probe in probes}:
        matcher, used = choose(method, kinds, calibrated_probe=calibrated, probe_in_3d=carved)
        _require_inputs(matcher, method_name(method), in_3d, any_camera)
        matchers[calibrated, carved] = matcher
        unused[calibrated, carved] = {row for row, (_, kind) in enumerate(kinds) if kind not in used}
    twins = _Twins(store, gallery, probes)
    groups: dict[tuple[tuple[bool, bool], str, frozenset[int]], list[int]] = defaultdict(list)
    for place, probe in enumerate(probes):
        camera = probe.options.camera
        own = _in_rig(camera, store.options.rig or ()) if camera and in_3d else ""
        groups[_kind(probe), own, twins.of(probe) | unused[_kind(probe)]].append(place)
    galleries = {own: [store.source(row, own) for row in split.gallery] for own in {own for _, own, _ in groups}}
    return [
        Fold(matchers[kind], np.array(places), barred, store, galleries[own], [probes[p] for p in places])
        for (kind, own, barred), places in groups.items()
    ]


def _kind(probe: Source) -> tuple[bool, bool]:
    """Whether it is calibrated, and whether it is carved."""
    return probe.options.camera is not None, bool(probe.options.rig)


def _require_inputs(matcher: Matcher, method: str, in_3d: bool, any_camera: bool) -> None:
    if matcher.needs_hulls and not in_3d:
        raise UsageError(f"{method} needs a gallery of folders with footage from each camera of a rig; give --rig")
    if matcher.needs_camera and not (any_camera or matcher.estimates_camera):
        raise UsageError(f"{method} needs each probe's calibration; give --camera, and a camera column in walks.csv")


def _in_rig(camera: Camera, rig: Rig) -> str:
    """The name under which the rig has this camera, if it does."""
    alike = (c.name for c in rig if c.name == camera.name or math.dist(c.centre_m, camera.centre_m) < _SAME_PLACE_M)
    return next(alike, "")


class _Twins:
    """Finds the gallery rows that are a probe itself, a copy of it, or of its recording."""

    def __init__(self, store: WalkStore, gallery: Sequence[Source], probes: Sequence[Source]) -> None:
        self._gallery, self._shapes = gallery, dict[str, str | InputError]()
        for sources in gallery, probes:
            flat = [source for source in sources if not source.options.rig]
            self._shapes |= zip((source.key for source in flat), store.read(flat), strict=True)
            if sources is gallery and len(flat) == len(gallery):
                _require_usable([self._shapes[source.key] for source in gallery], store)
        self._rows: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row, source in enumerate(gallery):
            for mark in self._marks(source):
                self._rows[mark].append(row)

    def of(self, probe: Source) -> frozenset[int]:
        rows = set()
        for kind, value in self._marks(probe):
            # Two rigs' folders may share a file, such as an empty shot, so parts are only compared with wholes.
            for other in {"whole": ("whole", "part"), "part": ("whole",)}.get(kind, (kind,)):
                alike = self._rows.get((other, value), ())
                rows |= {row for row in alike if kind in ("recording", "shapes") or _overlap(probe, self._gallery[row])}
        return frozenset(rows)

    def _marks(self, source: Source) -> list[tuple[str, str]]:
        shapes = self._shapes.get(source.key, "")
        marks = [("path", str(source.row.path)), ("recording", source.row.recording)]
        if isinstance(shapes, str) and isinstance(source.content, Content):
            parts = (("part", part) for part in source.content.parts.values())
            marks += [("shapes", shapes), ("whole", source.content.sha256), *parts]
        return [(kind, value) for kind, value in marks if value]


def _overlap(one: Source, other: Source) -> bool:
    """Whether they would share a moment if they were cut from one file."""
    start = max(one.options.start_s or 0, other.options.start_s or 0)
    return start < min(one.options.end_s or math.inf, other.options.end_s or math.inf)


def _require_usable(gallery: Sequence[object], store: WalkStore) -> None:
    errors = [outcome for outcome in gallery if isinstance(outcome, InputError)]
    if len(errors) == len(gallery):
        cause = f"no gallery walk is usable ({errors[0].source}: {errors[0].cause})"
        raise InputError(store.dataset.name, cause, errors[0].remedy)
