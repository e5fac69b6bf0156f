"""The figures of one method on a group of probes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from natsort import natsorted

from gaitprint.core.arrays import Flags, Floats, Integers
from gaitprint.evaluation.evidence import Evidence, ProbeEvidence
from gaitprint.evaluation.identification import TRIAL, MatchCurve, match_curve
from gaitprint.evaluation.intervals import Estimate, mean_over_people, resamples
from gaitprint.evaluation.protocols import Test, Unit
from gaitprint.evaluation.runs import Run
from gaitprint.evaluation.verification import Pairs, Verification, verification
from gaitprint.formats.manifest import ManifestRow

GALLERY_PERCENTS = (5, 10, 20, 30, 40, 50)
_BREAKDOWNS = ("camera", "view")

Trials = np.recarray[Any, Any]


@dataclass(frozen=True, eq=False)
class Part:
    """Some probes (indices) of one run, and the `TRIAL`s and any evidence of all its probes."""

    run: Run
    probes: Integers
    trials: Trials
    evidence: Sequence[ProbeEvidence] = ()

    @property
    def rows(self) -> list[ManifestRow]:
        return [self.run.split.probes[probe] for probe in self.probes]

    def where(self, flags: Sequence[bool] | Flags) -> "Part":
        return replace(self, probes=self.probes[np.array(flags, bool)])


@dataclass(frozen=True, eq=False)
class ViewMatrix:
    """Rank-1 (probes' values, galleries' values) of a column such as the view; NaN where there are no probes."""

    column: str
    probe_values: list[str]
    gallery_values: list[str]
    rank1: Floats


@dataclass(frozen=True, eq=False)
class Result:
    """How one method did in one condition.

    Rates are fractions, and each figure is worked out when it is first read. Unusable probes count as wrong. Strangers,
    whose person is not in their gallery, count only as impostors. Across views, each pair of unequal views counts the
    same, and equal views count only if there are no others.

    Attributes
    ----------
    method, condition : str
        Their names.
    rank_by : {"person", "walk"}
        What was ranked.
    parts : list of object
        Its probes in each of the evaluation's runs.
    """

    method: str
    condition: str
    rank_by: Unit
    parts: Sequence[Part] = field(repr=False)

    @cached_property
    def probes(self) -> int:
        """How many probes the rates are of."""
        return _distinct(self._enrolled)

    @cached_property
    def people(self) -> int:
        """How many people those probes are of."""
        return len({row.subject for row in self._rows})

    @cached_property
    def failed(self) -> int:
        """How many of the probes got no score for their own person."""
        return _distinct([part.where(np.isinf(part.trials.rank[part.probes])) for part in self._enrolled])

    @cached_property
    def strangers(self) -> int:
        """How many further probes are of people who are not in their gallery."""
        return _distinct(self._counted) - self.probes

    def rank(self, within: int) -> Estimate:
        """Give the share of probes whose own person is among the first few candidates.

        Parameters
        ----------
        within : int
            How many candidates.

        Returns
        -------
        Estimate
            The share and its interval.
        """
        return self._mean(self._trials.rank <= within).covering(self.probes)

    @cached_property
    def rank1(self) -> Estimate:
        """The share of probes whose own person comes first, as an `Estimate`."""
        return self.rank(1)

    @cached_property
    def mean_average_precision(self) -> Estimate:
        """The mean average precision, as an `Estimate`. It is always of the ranking of walks."""
        estimate = self._mean(self._trials.average_precision)
        return estimate.covering(self.probes) if estimate.low == estimate.high else estimate

    @cached_property
    def curve(self) -> MatchCurve:
        """The cumulative match curve: its ``rates`` for each rank from 1, and the ``random_rates`` of guessing."""
        return match_curve(self._trials.rank, self._trials.candidates, self._trials.mates, self._weights)

    @cached_property
    def within_percent(self) -> dict[int, float]:
        """Lee's columns: the share that is right within the first 5% of its gallery, rounded up, and so on."""
        limits = {percent: -(-self._trials.candidates * percent // 100) for percent in GALLERY_PERCENTS}
        return {percent: self._mean(self._trials.rank <= limit).value for percent, limit in limits.items()}

    @cached_property
    def same_day_share(self) -> float:
        """How often a probe's closest right walk is of its own day (Lee 2002, 4.4.1); NaN without days."""
        known = self._trials.same_day[np.isfinite(self._trials.same_day)]
        return float(known.mean()) if len(known) else math.nan

    @cached_property
    def verification(self) -> Verification:
        """The ``false_match_rates`` and ``false_non_match_rates`` at each of its ``thresholds``, and ``d_prime``."""
        return verification(self._pairs, self._draws)

    @property
    def eer(self) -> Estimate:
        """The equal error rate, at which false matches and missed matches are equally common, as an `Estimate`."""
        return self.verification.eer

    @cached_property
    def evidence(self) -> Evidence | None:
        """The test of decisions and likelihood ratios, or None if it was not asked for.

        It has the shares ``enrolled_accepted``, ``strangers_refused``, ``true_claims_over_10`` and
        ``false_claims_over_10``, and the ratios' costs in bits, ``cllr`` and ``min_cllr``.
        """
        probes = [part.evidence[probe] for part in self._counted if part.evidence for probe in part.probes]
        return Evidence.of(probes) if probes else None

    @cached_property
    def by(self) -> dict[str, dict[str, "Result"]]:
        """A result for each camera and each view, where there are several: ``by["view"]["090"]``."""
        groups = {column: self.grouped(_label_reader(column)) for column in _BREAKDOWNS}
        return {column: results for column, results in groups.items() if len(results) > 1}

    def grouped(self, label: Callable[[ManifestRow], str]) -> dict[str, "Result"]:
        """Split the probes into groups.

        Parameters
        ----------
        label : callable
            From a probe's row of the data set to the name of its group.

        Returns
        -------
        dict of {str: Result}
            A result for each name.
        """
        groups = grouped_parts(self.parts, lambda _, row: label(row))
        return {name: Result(self.method, self.condition, self.rank_by, groups[name]) for name in natsorted(groups)}

    @cached_property
    def matrix(self) -> ViewMatrix | None:
        """For a test across views, ``rank1`` by ``probe_values`` and ``gallery_values``. None for other tests."""
        column = self.parts[0].run.split.test.across
        if not column:
            return None
        cells = {}
        for value, parts in grouped_parts(self.parts, lambda _, row: row.label(column)).items():
            for part in parts:
                if len(ranks := part.trials.rank[part.probes][part.trials.mates[part.probes] > 0]):
                    cells[value, part.run.split.value] = np.mean(ranks == 1)
        probes, galleries = (natsorted({cell[axis] for cell in cells}) for axis in (0, 1))
        rates = [[cells.get((probe, gallery), np.nan) for gallery in galleries] for probe in probes]
        return ViewMatrix(column, probes, galleries, np.array(rates))

    @cached_property
    def _counted(self) -> Sequence[Part]:
        unequal = [part.where([not _is_diagonal(part.run, row) for row in part.rows]) for part in self.parts]
        return [part for part in unequal if len(part.probes)] or self.parts

    @cached_property
    def _enrolled(self) -> list[Part]:
        return [part.where(part.trials.mates[part.probes] > 0) for part in self._counted]

    @cached_property
    def _rows(self) -> list[ManifestRow]:
        return [row for part in self._enrolled for row in part.rows]

    @cached_property
    def _trials(self) -> Trials:
        return np.concatenate([part.trials[part.probes] for part in self._enrolled], dtype=TRIAL).view(np.recarray)

    @cached_property
    def _weights(self) -> Floats:
        splits = (part.run.split for part in self._enrolled for _ in part.probes)
        cells = [f"{s.value}\n{row.label(s.test.across)}" for s, row in zip(splits, self._rows, strict=True)]
        _, cell_of, sizes = np.unique(np.array(cells, str), return_inverse=True, return_counts=True)
        return np.asarray(1 / (sizes[cell_of] * len(sizes)))

    @cached_property
    def _person_numbers(self) -> Mapping[str, int]:
        subjects = sorted({row.subject for part in self._counted for row in part.rows})
        return {subject: number for number, subject in enumerate(subjects)}

    @cached_property
    def _owners(self) -> Integers:
        return np.array([self._person_numbers[row.subject] for row in self._rows], int)

    @property
    def _draws(self) -> Floats:
        return resamples(len(self._person_numbers))

    def _mean(self, values: Any) -> Estimate:
        return mean_over_people(values, self._owners, self._draws, self._weights)

    def _pairs(self) -> Iterator[Pairs]:
        for part in self._counted:
            for block in part.run.blocks(self.rank_by, part.probes):
                people = [self._person_numbers[part.run.split.probes[probe].subject] for probe in block.probes]
                yield Pairs(block.scores, block.genuine, block.allowed & ~block.genuine, np.array(people))


def grouped_parts(parts: Sequence[Part], label: Callable[[Test, ManifestRow], str]) -> dict[str, list[Part]]:
    """The parts divided by their probes' labels, in order of appearance."""
    groups = defaultdict(list)
    for part in parts:
        labels = [label(part.run.split.test, row) for row in part.rows]
        for name in dict.fromkeys(labels):
            groups[name].append(part.where([other == name for other in labels]))
    return groups


def _distinct(parts: Sequence[Part]) -> int:
    """A probe counts once in each test, however many galleries it meets there."""
    return len({(id(part.run.split.test), id(row)) for part in parts for row in part.rows})


def _label_reader(column: str) -> Callable[[ManifestRow], str]:
    return lambda row: row.label(column)


def _is_diagonal(run: Run, row: ManifestRow) -> bool:
    return bool(run.split.test.across) and row.label(run.split.test.across) == run.split.value
