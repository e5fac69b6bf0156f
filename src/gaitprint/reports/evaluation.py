"""An evaluation as a page, as plots and as a spreadsheet of scores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitprint.core.arrays import Image
from gaitprint.core.errors import InputError
from gaitprint.evaluation.experiment import Evaluation
from gaitprint.evaluation.results import Result
from gaitprint.evaluation.store import WalkStore
from gaitprint.evaluation.tables import Percent, Table, evaluation_tables, lee_figures, shown_results
from gaitprint.formats.manifest import ManifestRow
from gaitprint.reports.curves import curves_plot, scores_plot, tippett_plot
from gaitprint.reports.files import Outputs, write_csv, write_plots, write_text
from gaitprint.reports.pages import render_page
from gaitprint.reports.provenance import file_hashes, settings
from gaitprint.reports.strips import walk_strip

_MISTAKES_SHOWN = 4
_MOST_CONDITIONS_PLOTTED = 12
_SCORE_COLUMNS = ("method", "condition", "probe", "probe_subject", "gallery", "gallery_subject", "genuine", "score")


@dataclass(frozen=True, eq=False)
class _Shown:
    caption: str
    row: ManifestRow
    strip: Image | None


def write_evaluation(evaluation: Evaluation, outputs: Outputs) -> None:
    if outputs.csv:
        write_csv(outputs.csv, _SCORE_COLUMNS, _score_rows(evaluation))
    if not (outputs.report or outputs.plots):
        return
    curves = {
        condition: curves_plot([result for result in evaluation.results if result.condition == condition])
        for condition in evaluation.conditions[:_MOST_CONDITIONS_PLOTTED]
    }
    scores = {method: scores_plot(total, total.parts[0].run) for method, total in evaluation.totals.items()}
    tippetts = {
        method: tippett_plot([result for result in evaluation.results if result.method == method])
        for method, total in evaluation.totals.items()
        if total.evidence
    }
    if outputs.plots:
        named = (("curves", curves), ("scores", scores), ("tippett", tippetts))
        write_plots(outputs.plots, {f"{kind} {name}": svg for kind, plots in named for name, svg in plots.items()})
    if outputs.report:
        write_text(outputs.report, _page(evaluation, curves, scores, tippetts))


def _page(evaluation: Evaluation, curves: dict[str, str], scores: dict[str, str], tippetts: dict[str, str]) -> str:
    store, results = evaluation.store, shown_results(evaluation)
    ranks = [
        {"method": r.method, "condition": r.condition, "people": r.people, "strangers": r.strangers}
        | lee_figures(r)
        | {"rank1": Percent(r.rank1.value)}
        for r in results
    ]
    failures = [
        {"walk": error.source, "methods": ", ".join(methods), "cause": error.reason}
        for error, methods in evaluation.failures
    ]
    options = {
        f"method {run.method}": f"{type(fold.matcher).__name__} {fold.matcher.model_dump_json()}"
        for run in evaluation.runs
        for fold in run.folds[:1]
    }
    splits = {id(run.split): run.split for run in evaluation.runs}.values()
    return render_page(
        "evaluation.html",
        evaluation=evaluation,
        tables=[*evaluation_tables(evaluation), Table("Right within the first part of the gallery, in %", ranks)],
        curves=curves,
        scores=scores,
        tippetts=tippetts,
        mistakes={method: _worst_mistakes(total, store) for method, total in evaluation.totals.items()},
        failures=Table("Unusable walks; such a probe counts as wrong", failures),
        settings=settings(store, [evaluation.protocol]) | options,
        files=file_hashes(store, (row for split in splits for row in (*split.gallery, *split.probes))),
    )


def _worst_mistakes(result: Result, store: WalkStore) -> list[list[_Shown]]:
    """The probes whose own person ranked lowest, each with the walk that won and the right one that came closest."""
    wrong = [
        (part.trials.rank[probe], number, probe)
        for number, part in enumerate(result.parts)
        for probe in part.probes[np.isfinite(part.trials.rank[part.probes]) & (part.trials.rank[part.probes] > 1)]
    ]
    mistakes = []
    for rank, number, probe in sorted(wrong, reverse=True)[:_MISTAKES_SHOWN]:
        run, trial = result.parts[number].run, result.parts[number].trials[probe]
        shown = [_shown("Probe", run.split.probes[probe], store)]
        for caption, column in ("Ranked first", trial.best_impostor), (f"Ranked {rank:.0f}", trial.best_mate):
            shown.append(_shown(f"{caption} (score {run.scores[probe, column]:.4g})", run.split.gallery[column], store))
        mistakes.append(shown)
    return mistakes


def _shown(caption: str, row: ManifestRow, store: WalkStore) -> _Shown:
    try:
        return _Shown(caption, row, walk_strip(max(store.walks(row), key=len)))
    except InputError:
        return _Shown(caption, row, None)


def _score_rows(evaluation: Evaluation) -> Iterator[tuple[object, ...]]:
    """Every pair that was allowed to meet. The score is empty where it could not be compared."""
    for run in evaluation.runs:
        for block in run.blocks("walk"):
            for place, scores, allowed in zip(block.probes, block.scores, block.allowed, strict=True):
                probe = run.split.probes[place]
                start = (run.method, run.split.test.condition_of(probe), probe.name, probe.subject)
                for walk, score, met in zip(run.split.gallery, scores.tolist(), allowed, strict=True):
                    if met:
                        value = float(f"{score:.9g}") if score > -np.inf else None
                        yield *start, walk.name, walk.subject, int(walk.subject == probe.subject), value
