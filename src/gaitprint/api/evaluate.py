"""Measuring methods on a data set."""

from collections.abc import Sequence

from gaitprint.core.camera import Camera, Rig
from gaitprint.core.reading import ReadOptions
from gaitprint.evaluation.experiment import Evaluation, open_store, require_known, run_protocol
from gaitprint.evaluation.protocols import Protocol, Unit, default_protocol, get_protocol
from gaitprint.intake.sources import PathLike
from gaitprint.matching.matcher import Matcher
from gaitprint.reports.evaluation import write_evaluation
from gaitprint.reports.files import Outputs

__all__ = ["Outputs", "evaluate"]


def evaluate(
    dataset: PathLike,
    *,
    methods: Sequence[str | Matcher] = ("auto",),
    protocol: PathLike | Protocol | None = None,
    rank_by: Unit | None = None,
    options: ReadOptions | None = None,
    cameras: Rig | Camera = (),
    evidence: bool = False,
    cache: bool = True,
    outputs: Outputs | None = None,
) -> Evaluation:
    """Measure how well methods recognise the people of a data set.

    A protocol splits the walks into a gallery and probes. Each probe is matched as `identify` does with ``one_person``,
    and never against its own recording.

    Parameters
    ----------
    dataset : path
        A walks.csv, or a folder or archive in a known layout.
    methods : list of str or Matcher, default ("auto",)
        The methods to measure, each as in `identify`.
    protocol : str or path or Protocol, optional
        A standard name such as ``"cross-day"``, a TOML file, or your own. By default a published set's own; else the
        rows' roles; else every walk against the others, or in folds if there are over 500.
    rank_by : {"person", "walk"}, optional
        Whether the gallery's people or its walks are ranked. By default as the protocol says.
    options : ReadOptions, optional
        How every walk is read. With a rig, the rows that are folders of its cameras' footage are carved.
    cameras : tuple of Camera, or Camera, optional
        Calibrations, from which each row's ``camera`` column picks; or one camera for all rows.
    evidence : bool, default False
        Also test decisions and likelihood ratios. It takes up to three times as long.
    cache : bool, default True
        Keep silhouettes, hulls and signatures on disk for later runs. They are biometric data, which `clear_cache`
        erases.
    outputs : Outputs, optional
        Where to write the report, the scores and the plots.

    Returns
    -------
    Evaluation
        The rates of each method in each condition, with their intervals.

    Raises
    ------
    InputError
        If the data set or the protocol can't be read, they don't fit each other, or an output can't be written.
    UsageError
        If there is no such method or protocol.

    Notes
    -----
    An unusable probe raises nothing: it counts as wrong, and is listed in the result's ``failures``. With few people
    the intervals are wide, so quote them. Ranks and the random baseline follow [1]_. See :doc:`/docs/evaluation`.

    References
    ----------
    .. [1] Lily Lee, *Gait Analysis for Classification*, PhD thesis, MIT, 2002, section 4.3.

    Examples
    --------
    >>> import gaitprint
    >>> written = gaitprint.simulate("set", gaitprint.SetPlan(people=2, gallery_walks=1), masks=True)
    >>> (result,) = gaitprint.evaluate(written.manifest, methods=["gei"], cache=False).results
    >>> result.method, result.probes
    ('gei', 2)
    """
    methods = [methods] if isinstance(methods, str) else methods
    require_known(methods)
    if outputs:
        outputs.check()
    chosen = None if protocol is None else get_protocol(protocol)
    with open_store(dataset, options, cameras, cache=cache) as store:
        chosen = chosen or default_protocol(store.dataset)
        evaluation = run_protocol(
            store, chosen.model_copy(update={"rank_by": rank_by or chosen.rank_by}), methods, evidence=evidence
        )
        if outputs:
            write_evaluation(evaluation, outputs)
    return evaluation
