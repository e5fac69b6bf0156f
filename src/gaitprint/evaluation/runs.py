"""One method on one split: every probe's scores, computed and read in blocks."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.core.cluster import no_files
from gaitprint.core.errors import InputError
from gaitprint.core.parallel import parallel_map
from gaitprint.core.progress import tracked
from gaitprint.evaluation.folds import Fold, gallery_rows, plan_folds
from gaitprint.evaluation.protocols import Split, Unit
from gaitprint.evaluation.store import WalkStore
from gaitprint.matching.matcher import Matcher, Signature
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.index import Index
from gaitprint.recognition.ranking import best_by_label, pooled_scores
from gaitprint.recognition.signatures import SignatureExtractor

# These bound memory, and cut jobs by the data alone. A cell is one score, of 4 bytes.
_MOST_CELLS_IN_MEMORY = 1 << 24
_CELLS_A_BLOCK = 1 << 21
_PROBES_AT_ONCE = 1024
_JOBS_AT_ONCE = 32
_NO_SCORE = "this walk can't be compared with any walk of its gallery", "try another method or protocol"


@dataclass(frozen=True, eq=False)
class Block:
    """The scores (probes, columns) of some probes against a gallery's people or walks.

    `allowed` is false where a probe was kept from a column, and `genuine` marks the allowed ones of its own person.
    """

    probes: Integers
    scores: Floats
    allowed: Flags
    genuine: Flags


@dataclass(frozen=True, eq=False)
class Run:
    """`scores` is (split.probes, split.gallery), and -inf where a pair is barred or can't be compared.

    A large matrix lies in a temporary file. `folds` can fit each gallery again. `failures` gives the cause for each
    unusable probe or gallery walk.
    """

    method: str
    split: Split = field(repr=False)
    scores: Floats = field(repr=False)
    folds: Sequence[Fold] = field(repr=False)
    failures: Sequence[InputError]

    @cached_property
    def people(self) -> list[str]:
        """The gallery's people, in the order of the columns of scores by person."""
        return list(dict.fromkeys(row.subject for row in self.split.gallery))

    @property
    def person_scores(self) -> Floats:
        """(probes, people), whole. `blocks` gives the same in bounded memory."""
        return np.concatenate([block.scores for block in self.blocks("person")])

    def blocks(self, unit: Unit, probes: Integers | None = None) -> Iterator[Block]:
        """The scores of all `probes` (indices), or of every probe."""
        probes = np.arange(len(self.scores)) if probes is None else probes
        owners, walkers = self._person_numbers
        columns = np.arange(len(self.people)) if unit == "person" else owners
        size, walk_counts = max(_CELLS_A_BLOCK // len(owners), 1), np.bincount(owners)
        for first in range(0, len(probes), size):
            chosen = probes[first : first + size]
            scores, allowed = np.asarray(self.scores[chosen]), np.ones((len(chosen), len(columns)), bool)
            if unit == "person":
                scores = best_by_label(scores, owners.tolist())[1]
            for place, probe in enumerate(chosen):
                if (barred := self._barred.get(probe)) and unit == "person":
                    allowed[place] = np.bincount(owners[barred], minlength=len(columns)) < walk_counts
                elif barred:
                    allowed[place, barred] = False
            yield Block(chosen, scores, allowed, allowed & (walkers[chosen, None] == columns))

    @cached_property
    def _person_numbers(self) -> tuple[Integers, Integers]:
        """Of the gallery's rows and of the probes; -1 for someone who is not in the gallery."""
        numbers = {person: number for number, person in enumerate(self.people)}
        gallery, probes = (
            [numbers.get(r.subject, -1) for r in rows] for rows in (self.split.gallery, self.split.probes)
        )
        return np.array(gallery), np.array(probes)

    @cached_property
    def _barred(self) -> dict[int, list[int]]:
        return {probe: list(fold.barred) for fold in self.folds if fold.barred for probe in fold.probes.tolist()}


def run_split(store: WalkStore, split: Split, method: str | Matcher, name: str) -> Run:
    folds = plan_folds(store, split, method)
    scores, failures = _matrix(len(split.probes), len(split.gallery)), dict[str, InputError]()

    def indexed(fold: Fold) -> Index:
        index, errors = fold.index()
        failures.update({error.source: error for error in errors})
        return index

    def whole_probes(fold: Fold, index: Index, part: slice = slice(None)) -> dict[int, list[Signature]]:
        """Those that can be scored in bulk. Any with hidden legs need another index, and are scored here."""
        scores[fold.probes[part]], whole = -np.inf, {}
        for probe, passes in zip(fold.probes[part].tolist(), fold.probe_passes(part), strict=True):
            if isinstance(passes, InputError):
                failures[passes.source] = passes
            elif index.known and (comparison := Comparison.of(index, passes)).index is not index:
                keep(comparison.index, [probe], comparison.scores[None])
            elif index.known:
                whole[probe] = list(passes.values())
        return whole

    def keep(index: Index, probes: Sequence[int], pass_scores: Floats) -> None:
        rows, best = best_by_label(pass_scores, gallery_rows(index))
        scores[np.ix_(probes, rows)] = best

    # Jobs are cut by the data alone, so that no number depends on how many workers there are.
    for fold in (fold for fold in folds if len(fold.probes) > _JOBS_AT_ONCE or len(folds) == 1):
        index = indexed(fold)
        for first in range(0, len(fold.probes), _PROBES_AT_ONCE):
            if whole := whole_probes(fold, index, slice(first, first + _PROBES_AT_ONCE)):
                probes = list(whole.values())
                size = max(len(probes) // _JOBS_AT_ONCE * (4 if len(probes) > _PROBES_AT_ONCE // 2 else 1), 1)
                jobs = [probes[start : start + size] for start in range(0, len(probes), size)]
                found = parallel_map(partial(pooled_scores, index.scorer), jobs, "Matching", files=no_files)
                keep(index, list(whole), np.concatenate([*found]))
    small = [fold for fold in folds if len(fold.probes) <= _JOBS_AT_ONCE and len(folds) > 1]
    for first in tracked(range(0, len(small), _JOBS_AT_ONCE), "Leaving out"):
        indexes = [(fold, indexed(fold)) for fold in small[first : first + _JOBS_AT_ONCE]]
        batch = [(index, whole) for fold, index in indexes if (whole := whole_probes(fold, index))]
        tasks = [(one.extractor, [*one.known.values()], one.owners, [*whole.values()]) for one, whole in batch]
        found = parallel_map(_fit_and_score, tasks, "Matching", files=no_files)
        for (index, whole), pass_scores in zip(batch, found, strict=True):
            keep(index, list(whole), pass_scores)
    for row, own in zip(split.probes, scores, strict=True):
        if not own.max() > -np.inf:
            failures.setdefault(row.name, InputError(row.name, *_NO_SCORE))
    return Run(name, split, scores, folds, list(failures.values()))


def _fit_and_score(task: tuple[SignatureExtractor, list[Signature], list[str], list[list[Signature]]]) -> Floats:
    extractor, gallery, people, probes = task
    return pooled_scores(extractor.fit(gallery, people), probes)


def _matrix(rows: int, columns: int) -> Floats:
    if rows * columns <= _MOST_CELLS_IN_MEMORY:
        return np.empty((rows, columns), np.float32)
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, np.float32, "w+", shape=(rows, columns))
