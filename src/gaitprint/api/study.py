"""The theses' experiments, on any data set that suits them."""

from collections.abc import Sequence

from gaitprint.core.camera import Camera, Rig
from gaitprint.core.reading import ReadOptions
from gaitprint.evaluation.experiment import open_store
from gaitprint.evaluation.protocols import Protocol, get_protocol
from gaitprint.evaluation.study import Study, StudyResult, all_studies, get_study, run_study
from gaitprint.intake.sources import PathLike
from gaitprint.reports.files import Outputs
from gaitprint.reports.study import write_study

__all__ = ["Outputs", "all_studies", "study"]


def study(
    name: str | Study,
    dataset: PathLike,
    *,
    methods: Sequence[str] = (),
    protocol: PathLike | Protocol | None = None,
    options: ReadOptions | None = None,
    cameras: Rig | Camera = (),
    cache: bool = True,
    outputs: Outputs | None = None,
) -> StudyResult:
    """Repeat one of the theses' experiments on a data set, or run one of your own.

    Parameters
    ----------
    name : str or Study
        One of those that ``gaitprint study --list`` shows, or your own.
    dataset : path
        A walks.csv, or a folder or archive in a known layout.
    methods : list of str, optional
        In place of the study's own, where it allows that.
    protocol : str or path or Protocol, optional
        As in `evaluate`, where the study allows one.
    options : ReadOptions, optional
        How every walk is read.
    cameras : tuple of Camera, or Camera, optional
        Calibrations, from which each row's ``camera`` column picks; or one camera for all rows.
    cache : bool, default True
        Keep silhouettes, hulls and signatures on disk for later runs. They are biometric data, which `clear_cache`
        erases.
    outputs : Outputs, optional
        Where to write the report, the tables and the plots.

    Returns
    -------
    StudyResult
        The tables, and the walks that were unusable.

    Raises
    ------
    InputError
        If the data set can't be read or doesn't suit the study, or an output can't be written.
    UsageError
        If there is no such study, or it would ignore `methods` or `protocol`.

    Notes
    -----
    The built-in studies are experiments of [1]_ and [2]_. :doc:`/docs/evaluation` shows how to write another.

    References
    ----------
    .. [1] Lily Lee, *Gait Analysis for Classification*, PhD thesis, MIT, 2002, chapters 4 and 5.
    .. [2] Fatimah Abdulsattar, *Identification by a Hybrid 3D/2D Gait Recognition Algorithm*, PhD thesis, University of
       Southampton, 2016, chapters 3 and 5 to 7.
    """
    chosen_protocol = None if protocol is None else get_protocol(protocol)
    chosen = get_study(name, methods, chosen_protocol)
    if outputs:
        outputs.check()
    with open_store(dataset, options, cameras, cache=cache) as store:
        result = run_study(chosen, store, chosen_protocol)
        if outputs:
            write_study(result, outputs)
    return result
