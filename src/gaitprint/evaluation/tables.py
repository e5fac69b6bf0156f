"""Figures as rows of named cells, which the terminal, pages and spreadsheets all show."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from gaitprint.evaluation.experiment import Evaluation
from gaitprint.evaluation.intervals import Estimate
from gaitprint.evaluation.results import Result, ViewMatrix

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Percent:
    """A fraction that is shown as a percentage."""

    fraction: float | Estimate


@dataclass(frozen=True)
class Plot:
    """Column `y` against column `x`, with a series for each combination of the `series` columns.

    By default a numeric `x` gives lines, and any other gives bars.
    """

    x: str
    y: str
    series: tuple[str, ...] = ()
    kind: Literal["auto", "lines", "bars", "points"] = "auto"


@dataclass(frozen=True)
class Table:
    """One table of a study.

    Parameters
    ----------
    title : str
        Its heading.
    rows : list of dict
        The cells by column: text, numbers or an `Estimate`.
    plot : object, optional
        A ``gaitprint.evaluation.tables.Plot``, which says which columns to draw.
    """

    title: str
    rows: Sequence[Row]
    plot: Plot | None = None

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @property
    def texts(self) -> list[list[str]]:
        """The cells of each row, as they are printed."""
        columns = self.columns
        return [[cell_text(row.get(column, "")) for column in columns] for row in self.rows]

    def records(self) -> list[dict[str, Any]]:
        """Give the rows as plain values, as for JSON or pandas.

        Returns
        -------
        list of dict
            Rates are fractions, an interval's ends are under keys that end in ``_low`` and ``_high``, and NaN is None.
        """
        return [plain_cells(row) for row in self.rows]

    def markdown(self) -> str:
        """Give the table as text.

        Returns
        -------
        str
            Its title and rows, in Markdown.
        """
        escaped = [
            [cell.replace("|", "\\|").replace("<", "\\<") for cell in row] for row in (self.columns, *self.texts)
        ]
        lines = [f"| {' | '.join(' '.join(cell.split()) for cell in row)} |" for row in escaped]
        return "\n".join([f"{self.title}:", "", lines[0], "|---" * len(self.columns) + "|", *lines[1:]])


def cell_text(cell: Any) -> str:
    scale, digits, value = (100, ".1f", cell.fraction) if isinstance(cell, Percent) else (1, ".3g", cell)
    if isinstance(value, Estimate):
        middle, low, high = (format(scale * number, digits) for number in (value.value, value.low, value.high))
        return f"{middle} [{low}, {high}]" if math.isfinite(value.value) else "-"
    if isinstance(value, float):
        return format(scale * value, digits if abs(value) < 1000 else ".0f") if math.isfinite(value) else "-"
    return str(value)


def plain_cells(row: Row) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for column, cell in row.items():
        value = cell.fraction if isinstance(cell, Percent) else cell
        if isinstance(value, Estimate):
            cells |= {column: value.value, f"{column}_low": value.low, f"{column}_high": value.high}
        else:
            cells[column] = value.item() if hasattr(value, "item") else value
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value for key, value in cells.items()
    }


def main_figures(result: Result) -> dict[str, Any]:
    return {
        "probes": result.probes,
        "failed": result.failed,
        "rank1": Percent(result.rank1),
        "rank5": Percent(result.rank(5)),
        "eer": Percent(result.eer),
        "d_prime": result.verification.d_prime,
        "map": Percent(result.mean_average_precision),
    }


def lee_figures(result: Result) -> dict[str, Any]:
    """The columns of Lee 2002, table 4.3, with random retrieval's rank-1 and the share of matches from the same day."""
    return {
        "rank1": Percent(result.rank1),
        **{f"top_{percent}%": Percent(share) for percent, share in result.within_percent.items()},
        "random_rank1": Percent(float(result.curve.random_rates[0])),
        "same_day": Percent(result.same_day_share),
    }


def decision_figures(result: Result) -> dict[str, Any]:
    if (evidence := result.evidence) is None:
        return {}
    return {
        "enrolled_accepted": Percent(evidence.enrolled_accepted),
        "strangers_refused": Percent(evidence.strangers_refused),
        "decisions_withheld": Percent(evidence.decisions_withheld),
    }


def ratio_figures(result: Result) -> dict[str, Any]:
    if (evidence := result.evidence) is None:
        return {}
    return {
        "true_over_10": Percent(evidence.true_claims_over_10),
        "true_withheld": Percent(evidence.true_claims_withheld),
        "false_over_10": Percent(evidence.false_claims_over_10),
        "false_withheld": Percent(evidence.false_claims_withheld),
        "cllr": evidence.cllr,
        "min_cllr": evidence.min_cllr,
    }


def result_record(result: Result) -> dict[str, Any]:
    """Every figure of a result as plain values."""
    labels = {"method": result.method, "condition": result.condition, "rank_by": result.rank_by}
    counts = {"people": result.people, "strangers": result.strangers}
    record = plain_cells(labels | main_figures(result) | counts | lee_figures(result))
    record |= plain_cells(decision_figures(result) | ratio_figures(result))
    for column, groups in result.by.items():
        record[f"by_{column}"] = {name: plain_cells(main_figures(group)) for name, group in groups.items()}
    if matrix := result.matrix:
        rows = (plain_cells(dict(zip(matrix.gallery_values, row, strict=True))) for row in matrix.rank1.tolist())
        record["rank1_matrix"] = dict(zip(matrix.probe_values, rows, strict=True))
    return record


def shown_results(evaluation: Evaluation) -> list[Result]:
    """The results, and after each method's its total, where one test has several conditions."""
    totalled = len(evaluation.protocol.tests) == 1 and len(evaluation.conditions) > 1
    results = [*evaluation.results, *(evaluation.totals.values() if totalled else ())]
    return sorted(results, key=lambda result: evaluation.methods.index(result.method))


def evaluation_tables(evaluation: Evaluation) -> Iterator[Table]:
    """The main figures, then rank-1 by camera or view, or from view to view."""
    results = shown_results(evaluation)
    title = f"Protocol {evaluation.protocol.name}, ranking by {evaluation.protocol.rank_by}"
    rows = [{"method": result.method, "condition": result.condition} | main_figures(result) for result in results]
    yield Table(f"{title}; rates in %, with 95% intervals", rows)
    if results[0].evidence:
        for title, figures in (
            ("Decisions with half of 20 or more people left out, in %", decision_figures),
            ("Likelihood ratios of true and false claims, in %, and their cost in bits", ratio_figures),
        ):
            yield Table(title, [{"method": r.method, "condition": r.condition} | figures(r) for r in results])
    for column in dict.fromkeys(column for result in evaluation.results for column in result.by):
        rows = [
            {"method": result.method, "condition": result.condition}
            | {f"{column} {name}": Percent(group.rank1) for name, group in result.by.get(column, {}).items()}
            for result in evaluation.results
        ]
        if not any(result.matrix for result in evaluation.results):
            yield Table(f"Rank-1 by {column}", rows)
    yield from (_matrix_table(result, result.matrix) for result in evaluation.results if result.matrix)


def comparison_tables(evaluation: Evaluation) -> Iterator[Table]:
    """Rank-1 and the equal error rate, with a row for each method and a column for each condition."""
    for title, figure in ("Rank-1", "rank1"), ("Equal error rate", "eer"):
        rows: dict[str, dict[str, Any]] = {method: {"method": method} for method in evaluation.methods}
        for result in evaluation.results:
            rows[result.method][f"{result.condition} ({result.probes})"] = Percent(getattr(result, figure))
        yield Table(f"{title} in %, with 95% intervals, by condition (probes)", list(rows.values()))
    yield from list(evaluation_tables(evaluation))[1:]


def _matrix_table(result: Result, matrix: ViewMatrix) -> Table:
    means = result.grouped(lambda row: row.label(matrix.column))
    rows = [
        {"probe": value}
        | dict(zip(matrix.gallery_values, map(Percent, rates.tolist()), strict=True))
        | {"mean of the others": Percent(means[value].rank1)}
        for value, rates in zip(matrix.probe_values, matrix.rank1, strict=True)
    ]
    return Table(f"Rank-1 of {result.method}, {result.condition}, against the gallery of each {matrix.column}", rows)
