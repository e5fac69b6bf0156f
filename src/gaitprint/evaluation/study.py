"""Studies: named experiments that give tables and plots. Most are a `Bench.sweep` over a few `Variant`s."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from gaitprint.core.camera import Camera, Rig
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.progress import tracked
from gaitprint.core.walk import AnyWalk
from gaitprint.evaluation import studies
from gaitprint.evaluation.experiment import Evaluation, require_known, run_protocol
from gaitprint.evaluation.protocols import Protocol, default_protocol
from gaitprint.evaluation.results import Result
from gaitprint.evaluation.store import Transform, WalkStore
from gaitprint.evaluation.tables import Percent, Plot, Row, Table
from gaitprint.formats.manifest import ManifestRow
from gaitprint.matching.matcher import Matcher
from gaitprint.matching.registry import method_name

Measure = TypeVar("Measure")


@dataclass(frozen=True)
class Variant:
    """One point of a study's sweep. What it leaves unset stays as the user gave it.

    Parameters
    ----------
    labels : dict
        Its first cells in the table, such as ``{"areas": 4}``.
    method : str or Matcher, optional
        In place of each of the bench's methods.
    settings : str, optional
        Options that are added to the method, as in ``"areas=4,directions=a+b"``.
    reading : dict, optional
        Fields of `ReadOptions` to replace, such as the rig.
    cameras : tuple of Camera, or Camera, optional
        Calibrations of the probes.
    probes, gallery : callable, optional
        What is done to each walk before it is matched: from a walk and a NumPy random generator to a walk.
    rows : list of object, optional
        In place of the bench's rows, with paths of the same data set.
    protocol : Protocol, optional
        In place of the bench's.
    """

    labels: Row
    method: str | Matcher | None = None
    settings: str = ""
    reading: Mapping[str, Any] = field(default_factory=dict)
    cameras: Rig | Camera | None = None
    probes: Transform | None = None
    gallery: Transform | None = None
    rows: Sequence[ManifestRow] | None = None
    protocol: Protocol | None = None


def rank1_and_eer(result: Result) -> Row:
    return {"probes": result.probes, "rank1": Percent(result.rank1), "eer": Percent(result.eer)}


@dataclass(frozen=True, eq=False)
class Bench:
    """The data set and methods that a `Study` is run on.

    Attributes
    ----------
    store : object
        It reads and caches the walks.
    methods : list of str
        The study's own, or those that the user gave.
    chosen_protocol : Protocol or None
        The one that the user gave.
    failures : dict of {str: InputError}
        The walks that have turned out to be unusable.
    protocols_used : dict of {str: Protocol}
        Those that have been run, by name.
    """

    store: WalkStore
    methods: Sequence[str]
    chosen_protocol: Protocol | None = None
    failures: dict[str, InputError] = field(default_factory=dict)
    protocols_used: dict[str, Protocol] = field(default_factory=dict)

    @property
    def rows(self) -> Sequence[ManifestRow]:
        """The data set's walks, each with its ``path`` and ``subject``, and ``label(column)`` for any column."""
        return self.store.dataset.rows

    @property
    def protocol(self) -> Protocol:
        """The protocol that the user gave, or else the data set's own."""
        return self.chosen_protocol or default_protocol(self.store.dataset)

    def evaluate(self, variant: Variant) -> Evaluation:
        """Run one evaluation.

        Parameters
        ----------
        variant : Variant
            What to change for it.

        Returns
        -------
        Evaluation
            Its results.
        """
        store = replace(
            self.store,
            dataset=replace(self.store.dataset, rows=tuple(self.rows if variant.rows is None else variant.rows)),
            options=replace(self.store.options, **variant.reading),
            cameras=self.store.cameras if variant.cameras is None else variant.cameras,
            probe_transform=variant.probes,
            gallery_transform=variant.gallery,
        )
        methods = [_with(method, variant.settings) for method in ([variant.method] if variant.method else self.methods)]
        evaluation = run_protocol(store, variant.protocol or self.protocol, methods)
        self.protocols_used[evaluation.protocol.name] = evaluation.protocol
        # A walk that a variant spoils on purpose is a finding, not a fault of the input.
        if not (variant.probes or variant.gallery):
            self.failures.update({error.source: error for error, _ in evaluation.failures})
        return evaluation

    def sweep(
        self,
        title: str,
        variants: Iterable[Variant],
        *,
        by: str | None = "condition",
        group: Callable[[ManifestRow], str] | None = None,
        figures: Callable[[Result], Row] = rank1_and_eer,
        plot: Plot | None = None,
    ) -> Table:
        """Evaluate some variants, and tabulate them.

        Parameters
        ----------
        title : str
            That of the table.
        variants : iterable of Variant
            One or more.
        by : str or None, default "condition"
            The column that probes are grouped by. None is not at all.
        group : callable, optional
            From a probe's row to the name of its group. `by` then only heads that column.
        figures : callable, optional
            From an `Result` to a dict of cells. By default the number of probes, rank-1 and the equal error
            rate.
        plot : object, optional
            A ``gaitprint.evaluation.tables.Plot``. By default rank-1 against the first label.

        Returns
        -------
        Table
            A row for each variant, method and group of probes.
        """
        rows, listed = [], list(variants)
        for variant in tracked(listed, title):
            evaluation = self.evaluate(variant)
            for number, method in enumerate(evaluation.methods):
                named = {"method": self.methods[number]} if len(evaluation.methods) > 1 else {}
                for name, result in _groups(evaluation, method, by, group).items():
                    rows.append({**variant.labels, **named, **({by: name} if by else {}), **figures(result)})
        x, *series = dict.fromkeys([*listed[0].labels, *([by] if by else []), "method"])
        return Table(title, rows, plot or Plot(x, "rank1", tuple(name for name in series if name in rows[0])))

    def measure(
        self, function: Callable[[list[AnyWalk]], Measure], rows: Sequence[ManifestRow]
    ) -> list[tuple[ManifestRow, Measure]]:
        """Measure each of some walks, in parallel.

        Parameters
        ----------
        function : callable
            From a row's passes to anything. If it raises `InputError`, the row is listed as a failure.
        rows : list of object
            Some of `rows`.

        Returns
        -------
        list of tuple
            Each usable row with its measure.

        Raises
        ------
        InputError
            If no row is usable.
        """
        measured, errors = [], []
        for row, outcome in zip(rows, self.store.each(function, rows), strict=True):
            if isinstance(outcome, InputError):
                errors.append(self.failures.setdefault(row.name, outcome))
            else:
                measured.append((row, outcome))
        if errors and not measured:
            raise errors[0]
        return measured


@dataclass(frozen=True)
class Study:
    """An experiment for `study` to run.

    Parameters
    ----------
    name : str
        What it is called.
    summary : str
        What it varies, in a line.
    run : callable
        From a `Bench` to a `Table`, or to several.
    methods : list of str, optional
        The bench's methods, which the user may replace unless there are none.
    uses_protocol : bool, default True
        Whether the user may choose the protocol.
    """

    name: str
    summary: str
    run: Callable[[Bench], Table | Iterable[Table]]
    methods: Sequence[str] = ()
    uses_protocol: bool = True


@dataclass(frozen=True, eq=False)
class StudyResult:
    """What `study` gives.

    Attributes
    ----------
    study : Study
        With the methods that were used.
    tables : list of Table
        Its findings.
    failures : list of InputError
        The walks that were unusable.
    bench : Bench
        What it was run on.
    """

    study: Study
    tables: list[Table]
    failures: list[InputError]
    bench: Bench = field(repr=False)


def all_studies() -> dict[str, Study]:
    names = (f"{studies.__name__}.{module.name}" for module in pkgutil.iter_modules(studies.__path__))
    found = (study for name in names for study in getattr(importlib.import_module(name), "STUDIES", ()))
    return {study.name: study for study in sorted(found, key=lambda study: study.name)}


def get_study(name: str | Study, methods: Sequence[str] = (), protocol: Protocol | None = None) -> Study:
    """The study, with `methods` in place of its own. Refuses what it would ignore."""
    if isinstance(name, str) and name not in all_studies():
        raise UsageError(f"there is no study {name!r}; choose from {', '.join(all_studies())}")
    study = all_studies()[name] if isinstance(name, str) else name
    if methods and not study.methods:
        raise UsageError(f"the study {study.name} has its own methods, so leave out --method")
    if protocol and not study.uses_protocol:
        raise UsageError(f"the study {study.name} has its own protocol, so leave out --protocol")
    require_known(methods)
    return replace(study, methods=list(dict.fromkeys(map(method_name, methods))) or study.methods)


def run_study(study: Study, store: WalkStore, protocol: Protocol | None = None) -> StudyResult:
    bench = Bench(store, study.methods, protocol)
    made = study.run(bench)
    tables = [made] if isinstance(made, Table) else list(made)
    return StudyResult(study, tables, list(bench.failures.values()), bench)


def _with(method: str | Matcher, settings: str) -> str | Matcher:
    if isinstance(method, Matcher) or not settings:
        return method
    return f"{method}{',' if ':' in method else ':'}{settings}"


def _groups(
    evaluation: Evaluation, method: str, by: str | None, group: Callable[[ManifestRow], str] | None
) -> dict[str, Result]:
    if by == "condition" and not group:
        return {result.condition: result for result in evaluation.results if result.method == method}
    return evaluation.totals[method].grouped(group or (lambda row: row.label(by or "") or "all"))
