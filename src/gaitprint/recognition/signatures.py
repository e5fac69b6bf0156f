"""What is kept of a pass, in galleries and for data sets alike: a method's signature and the pass's conditions."""

import functools
import hashlib
import os
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.matching.by_stretches import is_cut
from gaitprint.matching.matcher import Matcher, Scorer, Signature
from gaitprint.matching.support import Flattens
from gaitprint.motion.camera_gait import camera_gait
from gaitprint.motion.stretches import stretches_of
from gaitprint.recognition.conditions import Conditions, measure, packed, unpacked
from gaitprint.recognition.occlusion import with_legs_hidden

_CONDITIONS = "gaitprint conditions"
# Weights can be large, so other files than code are known by their size and time.
_READ_SUFFIXES = (".py", ".toml", ".json")


@dataclass(frozen=True)
class SignatureExtractor:
    """A method that sees each walk without the lowest `hidden` share of its height, unless that is hidden already."""

    matcher: Matcher
    hidden: float = 0.0

    @functools.cached_property
    def key(self) -> str:
        """Names its signatures in every cache, beside the release. It covers a plug-in's code and files."""
        parts = [self.matcher.signature_key, self.outside_version, f"hidden={self.hidden}" if self.hidden else ""]
        return " ".join(filter(None, parts))

    @functools.cached_property
    def outside_version(self) -> str:
        """A hash of the code and files that the method rests on and that are not gaitprint's; empty for none."""
        parts = list(_outside_parts(self.matcher))
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16] if parts else ""

    @property
    def portable(self) -> bool:
        """Whether it can be sent to a worker process. Other people's code may hold what can't be pickled."""
        return not self.outside_version

    @property
    def has_probe_signatures(self) -> bool:
        return type(self.matcher).probe_signature is not Matcher.probe_signature

    def signature(self, walk: AnyWalk) -> Signature:
        return self._extract(self.matcher.signature, walk)

    def probe_signature(self, walk: AnyWalk) -> Signature:
        return self._extract(self.matcher.probe_signature, walk)

    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
        """The method's own scorer, which takes `bare` signatures."""
        return self.matcher.fit(list(map(bare, signatures)), people)

    def _extract(self, sign: Callable[[AnyWalk], Signature], walk: AnyWalk) -> Signature:
        seen = self.matcher.flattened(walk) if isinstance(self.matcher, Flattens) else walk
        conditions, shown = measure(seen), seen
        if self.hidden and isinstance(seen, Walk) and not conditions.legs_hidden[0]:
            view_deg, conditions = conditions.view_deg, measure(shown := with_legs_hidden(seen, self.hidden))
            conditions.view_deg = view_deg
        signature = sign(shown)
        if is_cut(signature) and isinstance(shown, Walk):
            turns_deg = [stretch.turn_deg for stretch in stretches_of(shown)]
            conditions.sweep_deg = np.ptp(turns_deg) / 2
            conditions.view_deg[:, 0] = min(turns_deg) + conditions.sweep_deg
        if isinstance(self.matcher, Flattens) and seen is not walk:
            conditions.view_deg, conditions.height_px, conditions.fps = self.matcher.flattened_view_deg, np.nan, np.nan
        if isinstance(walk, Walk) and self.matcher.needs_camera and walk.to_scale:
            conditions.stature_m = camera_gait(walk, whole_cycle=False).stature_m
        return {**signature, _CONDITIONS: packed(conditions)}


def bare(signature: Signature) -> Signature:
    """As the method made it."""
    return {name: array for name, array in signature.items() if name != _CONDITIONS}


def conditions_of(signatures: Iterable[Signature]) -> Conditions:
    return unpacked(signature[_CONDITIONS] for signature in signatures)


def scores_of(scorer: Scorer, probes: Iterable[Signature]) -> Floats:
    return scorer(list(map(bare, probes)))


def _outside_parts(matcher: Matcher) -> Iterator[str]:
    if not type(matcher).__module__.startswith("gaitprint."):
        yield _package_version(type(matcher))
    for value in (*dict(matcher).values(), matcher.inner if isinstance(matcher, Flattens) else None):
        for one in value if isinstance(value, tuple | list) else [value]:
            if isinstance(one, Matcher):
                yield from _outside_parts(one)
            elif isinstance(one, str | os.PathLike) and os.path.isfile(one):  # noqa: PTH113 (any text may be passed)
                yield _file_version(Path(one))


@functools.cache
def _package_version(kind: type) -> str:
    """Of the code as it was loaded. A method that has no file, as in a notebook, is never met again."""
    modules = (sys.modules.get(name) for name in (kind.__module__, kind.__module__.partition(".")[0]))
    own, package = (Path(getattr(module, "__file__", None) or "") for module in modules)
    if not own.is_file():
        return uuid.uuid4().hex
    files = sorted(package.parent.rglob("*")) if package.stem == "__init__" else [own]
    return " ".join(_file_version(file) for file in files if file.is_file() and file.parent.name != "__pycache__")


def _file_version(path: Path) -> str:
    if path.suffix in _READ_SUFFIXES:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return f"{path.stat().st_size}/{path.stat().st_mtime_ns}"
