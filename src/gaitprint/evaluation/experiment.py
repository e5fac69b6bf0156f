"""Methods on a data set under a protocol."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaitprint.core.blas import one_blas_thread
from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError
from gaitprint.core.reading import ReadOptions
from gaitprint.evaluation.cache import Cache
from gaitprint.evaluation.evidence import weigh_run
from gaitprint.evaluation.identification import trials_of
from gaitprint.evaluation.protocols import Protocol, Test, split_dataset
from gaitprint.evaluation.results import Part, Result, grouped_parts
from gaitprint.evaluation.runs import Run, run_split
from gaitprint.evaluation.store import WalkStore
from gaitprint.formats.datasets.dataset import open_dataset
from gaitprint.matching.matcher import Matcher
from gaitprint.matching.registry import get_matcher, method_name

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` gives.

    Attributes
    ----------
    protocol : Protocol
        The one that was used.
    results : list of Result
        One for each method and condition.
    runs : list of object
        The scores. Each has its ``method``, and ``scores`` with a row for each of ``split.probes`` and a column for
        each of ``split.gallery``.
    store : object
        What reports are made from.
    """

    protocol: Protocol
    results: list[Result]
    runs: list[Run] = field(repr=False)
    store: WalkStore = field(repr=False)

    @cached_property
    def methods(self) -> list[str]:
        """The names of the methods, in order."""
        return list(dict.fromkeys(run.method for run in self.runs))

    @cached_property
    def conditions(self) -> list[str]:
        """The names of the conditions, in order."""
        return list(dict.fromkeys(result.condition for result in self.results))

    @cached_property
    def totals(self) -> dict[str, Result]:
        """By method, one result over all its conditions together."""
        parts = {m: [p for r in self.results if r.method == m for p in r.parts] for m in self.methods}
        return {method: Result(method, "all", self.protocol.rank_by, own) for method, own in parts.items()}

    @cached_property
    def failures(self) -> list[tuple[InputError, list[str]]]:
        """The `InputError` of each unusable walk, with the methods that couldn't use it for that cause."""
        found: dict[str, tuple[InputError, list[str]]] = {}
        for run in self.runs:
            for error in run.failures:
                found.setdefault(str(error), (error, []))[1].append(run.method)
        return [(error, list(dict.fromkeys(methods))) for error, methods in found.values()]


@contextmanager
def open_store(
    dataset: str | os.PathLike[str],
    options: ReadOptions | None = None,
    cameras: Rig | Camera = (),
    *,
    cache: bool = True,
) -> Iterator[WalkStore]:
    """A data set that is ready to be read."""
    options, kept = options or ReadOptions(), Cache.lasting() if cache else Cache.passing()
    rig_cameras = [camera.name for camera in options.rig or ()]
    with ExitStack() as stack:
        opened = stack.enter_context(open_dataset(dataset, rig_cameras=rig_cameras, memory=kept.remember))
        stack.enter_context(one_blas_thread())
        yield WalkStore(opened, kept, options, cameras)


def run_protocol(
    store: WalkStore, protocol: Protocol, methods: Sequence[str | Matcher], *, evidence: bool = False
) -> Evaluation:
    """Score every probe of a protocol with each method.

    Parameters
    ----------
    store : WalkStore
        The data set, from `open_store`.
    protocol : Protocol
        It splits the walks into galleries and probes.
    methods : list of str or Matcher
        Each is fitted on each gallery.
    evidence : bool, default False
        Also test decisions and likelihood ratios.

    Returns
    -------
    Evaluation
        A result for each method and condition.

    Raises
    ------
    InputError
        If the protocol doesn't fit the data set.
    UsageError
        If there is no such method.
    """
    require_known(methods)
    named = {method_name(method): method for method in methods}
    splits = split_dataset(store.dataset, protocol)
    if len(splits) > 1:
        # One long map keeps the workers busier than one for each split.
        galleries = store.sources([row for split in splits for row in split.gallery])
        store.read([source for source in galleries if not source.options.rig])
    runs, results = [], []
    for name, method in named.items():
        own = [run_split(store, split, method, name) for split in splits]
        parts = [
            Part(run, np.arange(len(run.scores)), trials_of(run, protocol.rank_by), weigh_run(run) if evidence else ())
            for run in own
        ]
        _check_enrolled(parts, store.dataset.name, protocol.name)
        for condition, group in grouped_parts(parts, Test.condition_of).items():
            results.append(Result(name, condition, protocol.rank_by, group))
        runs += own
    return Evaluation(protocol, results, runs, store)


def _check_enrolled(parts: Sequence[Part], dataset: str, protocol: str) -> None:
    enrolled = {id(row) for part in parts for row in part.where(part.trials.mates > 0).rows}
    if not enrolled:
        cause = f"under the protocol {protocol}, no probe's subject has another walk in its gallery"
        raise InputError(dataset, cause, "check the subjects, or choose another protocol")
    if strangers := list(dict.fromkeys(row.name for part in parts for row in part.rows if id(row) not in enrolled)):
        names = ", ".join(strangers[:5]) + ", ..." * (len(strangers) > 5)
        log.warning(
            "%d probe(s) count only as impostors, as their gallery lacks their subject: %s", len(strangers), names
        )


def require_known(methods: Sequence[str | Matcher]) -> None:
    """Refuse an unknown method or option before any work is done. Those of `auto` depend on the gallery."""
    for method in methods:
        if method_name(method).partition(":")[0] != "auto":
            get_matcher(method)
