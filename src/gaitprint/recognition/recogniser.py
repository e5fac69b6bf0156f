"""From settings and footage to results: the path of `identify`, `verify`, `compare`, reports and the workbench."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from gaitprint.core.blas import one_blas_thread
from gaitprint.core.cluster import files_of
from gaitprint.core.errors import InputError, UsageError
from gaitprint.core.notices import Notice, keeping_notices, warn
from gaitprint.core.parallel import on_cluster, result_or_error, try_each
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.gallery.columns import PassColumns
from gaitprint.gallery.store import commonest_segmenter, open_gallery, passes_sha256
from gaitprint.intake.sources import Source, read_one_person, read_passes
from gaitprint.matching.choice import choose
from gaitprint.matching.registry import method_name
from gaitprint.recognition.cohort import read_cohort, without_walker
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.decision import decide
from gaitprint.recognition.index import Index
from gaitprint.recognition.large_gallery import FEWEST_PASSES, FittedPasses, LargeIndex, can_be_kept, fit_gallery
from gaitprint.recognition.limits import outside_validation
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.passes import PassRef, PassSignatures, extract_signatures, gallery_passes, memory_passes
from gaitprint.recognition.ratio import in_words
from gaitprint.recognition.results import Candidate, Identification, Reference, Verification
from gaitprint.recognition.score_normalisation import CohortScores
from gaitprint.recognition.settings import Settings
from gaitprint.recognition.signatures import SignatureExtractor
from gaitprint.recognition.trials import error_rates
from gaitprint.recognition.weight_of_evidence import require_enough, weigh_evidence

log = logging.getLogger(__name__)


class Recogniser:
    """Known people, fitted once, for any number of clips.

    Parameters
    ----------
    settings : Settings
        Its cohort is read here; its galleries only name where the passes came from.
    known : Sequence[PassRef] or FittedPasses
        Everyone's passes, from `gallery_passes` or `memory_passes`, or those of a large gallery as fitted.
    own_gallery : Sequence[PassRef]
        The passes of a named person's own gallery, theirs included, if `known` has another reference.
    """

    def __init__(
        self, settings: Settings, known: Sequence[PassRef] | FittedPasses, own_gallery: Sequence[PassRef] = ()
    ) -> None:
        self.settings, self._own_gallery = settings, None
        if isinstance(known, FittedPasses):
            index: Index = LargeIndex(known.extractor, known)
            segmenter = known.columns.segmenter()
        else:
            extractor, kinds = _chosen(settings, [(one.person, one.in_3d) for one in known])
            index = Index(extractor, self._usable([one for one in known if one.in_3d in kinds], extractor))
            by_recording = {(one.source, one.recording): one.segmenter for one in index.known}
            segmenter = commonest_segmenter(by_recording.values())
            home = Index(extractor, extract_signatures([one for one in own_gallery if one.in_3d in kinds], extractor))
            self._own_gallery = home if len(home.people) > MODEL.fewest_controls else None
        self.options: ReadOptions = replace(settings.options, enrolled_with=segmenter)
        """How clips and the cohort are read."""
        with keeping_notices() as notices:
            self.index = replace(index, cohort=read_cohort(settings.cohort, self.options, index.extractor))
        self._cohort_notices = [notice for notice in notices if notice.kind == "cohort"]

    @classmethod
    def for_search(cls, settings: Settings) -> Self:
        """Of everyone in the settings' gallery."""
        assert settings.gallery is not None
        return cls(settings, _fitted(settings) or gallery_passes(settings.gallery, settings.passphrase))

    @classmethod
    def for_person(cls, settings: Settings, name: str, walks: Sequence[AnyWalk] = ()) -> Self:
        """Of `name` and the reference. The person's passes are `walks`, or else those in the settings' gallery."""
        home = [] if settings.gallery is None else gallery_passes(settings.gallery, settings.passphrase)
        own = memory_passes(walks, name) or [one for one in home if one.person == name]
        if not own:
            raise InputError(
                settings.gallery or "", f"no one named {name!r} is enrolled", "see the names with `gaitprint list`"
            )
        if settings.reference is None:
            return cls(settings, [*own, *_others(home, own)] if walks else home)
        others = _others(gallery_passes(settings.reference, settings.reference_passphrase), own)
        return cls(settings, [*own, *others], [*own, *_others(home, own)] if home else ())

    def read(self, walk: Source, *, one_person: bool) -> tuple[list[AnyWalk], list[Notice]]:
        """A clip's passes, and what was amiss with it."""
        return _read(self.options, one_person, walk)

    def identify(self, walk: Source, *, one_person: bool = False) -> list[Identification]:
        """One result for each pass in `walk`, or with `one_person` a single one. Raises `InputError` if unusable."""
        return self._identify_passes(one_person, self.read(walk, one_person=one_person))

    def identify_all(self, walks: Sequence[Source], *, one_person: bool) -> Iterator[list[Identification] | InputError]:
        """In parallel. A cluster only reads the clips, so that the gallery and its passphrase stay here."""
        if not on_cluster():
            yield from try_each(partial(self.identify, one_person=one_person), walks, "Identifying")
            return
        files = partial(files_of, options=self.options)
        rank = partial(self._identify_passes, one_person)
        for clip in try_each(partial(_read, self.options, one_person), walks, "Identifying", files=files):
            yield clip if isinstance(clip, InputError) else result_or_error(rank, clip)

    @one_blas_thread()
    def _identify_passes(self, one_person: bool, clip: tuple[list[AnyWalk], list[Notice]]) -> list[Identification]:
        passes, notices = clip
        with keeping_notices(notices):
            probes = self._probes(passes)
        walkers = [probes] if one_person else [{one: signature} for one, signature in probes.items()]
        return [self._identification(one, notices) for one in walkers]

    @one_blas_thread()
    def rank(self, passes: Sequence[AnyWalk]) -> Identification:
        """The result for one person's passes, which have been read already."""
        with keeping_notices() as notices:
            probes = self._probes(passes)
        return self._identification(probes, notices)

    def comparison(self, passes: Sequence[AnyWalk]) -> Comparison:
        """Of one person's passes, which have been read already."""
        return self._comparison(self._probes(passes))

    @one_blas_thread()
    def verify(self, name: str, walk: Source) -> Verification:
        """All passes in `walk` are pooled. Raises `InputError` if it is unusable, or if a ratio would mislead."""
        source = os.fspath(self.settings.reference or self.settings.gallery or name)
        require_enough(source, len(self.index.people) - 1, len(self.index.cohort))
        passes, notices = self.read(walk, one_person=True)
        with keeping_notices(notices):
            probes = self._probes(passes)
        if name not in self.index.people:
            raise InputError(source, f"this method can use none of the walks of {name}", "try the method auto")
        own_gallery = Comparison.of(self._own_gallery, probes) if self._own_gallery else None
        return verification(
            self._comparison(probes), name, self.settings, [*notices, *self._cohort_notices], own_gallery
        )

    def _probes(self, passes: Sequence[AnyWalk]) -> PassSignatures:
        probes = extract_signatures(memory_passes(passes, probes=True), self.index.extractor)
        if self.index.extractor.matcher.estimates_camera and isinstance(first := passes[0], Walk) and not first.camera:
            note = "the camera was estimated from the walker, so stature takes no part; --camera gives a calibration"
            warn("calibration", first.origin.name, note)
        return probes

    def _comparison(self, probes: PassSignatures) -> Comparison:
        cohort = without_walker(self.index.cohort, probes)
        return Comparison.of(self.index if cohort is self.index.cohort else replace(self.index, cohort=cohort), probes)

    def _identification(self, probes: PassSignatures, notices: Sequence[Notice]) -> Identification:
        comparison = self._comparison(probes)
        if not (ranking := comparison.ranking(self.settings.top)):
            cause = "this walk can't be compared with any enrolled walk"
            raise InputError(comparison.name, cause, "try the method auto, or a longer walk")
        decision, objection = decide(comparison, self.settings.false_alarm_rate)
        with keeping_notices([*notices, *self._cohort_notices]) as kept:
            if objection:
                doubt = f"the ranking is unreliable, and no one is called a match: {objection.reason}"
                warn(objection.kind, comparison.name, doubt)
        return Identification(
            walk=comparison.name,
            method=method_name(self.settings.method),
            settings=self.settings,
            notices=kept,
            support=comparison.support(next(iter(ranking))),
            comparison=comparison,
            decision=decision,
            candidates=[Candidate(name, score) for name, score in ranking.items()],
        )

    def _usable(self, passes: Sequence[PassRef], extractor: SignatureExtractor) -> PassSignatures:
        """People who have no pass that the method can use are named in a warning."""
        source, needs_hulls = self.settings.gallery or "the known walks", extractor.matcher.needs_hulls
        if not passes:
            raise InputError(source, "no one is enrolled", "add people with `gaitprint enroll`")
        if not (usable := extract_signatures([one for one in passes if one.in_3d or not needs_hulls], extractor)):
            remedy = "enrol with --rig, or use a 2D method" if needs_hulls else "try the method auto"
            raise InputError(source, "this method can use none of the enrolled walks", remedy)
        _name_absent((one.person for one in passes), (one.person for one in usable))
        return usable


@one_blas_thread()
def _read(options: ReadOptions, one_person: bool, walk: Source) -> tuple[list[AnyWalk], list[Notice]]:
    with keeping_notices() as notices:
        return (read_one_person if one_person else read_passes)(walk, options), notices


def _chosen(settings: Settings, enrolled: Iterable[tuple[str, bool]]) -> tuple[SignatureExtractor, set[bool]]:
    """The method, and the kinds of walk that it uses, as in `choose`."""
    calibrated, in_3d = settings.options.camera is not None, bool(settings.options.rig)
    matcher, kinds = choose(settings.method, enrolled, calibrated_probe=calibrated, probe_in_3d=in_3d)
    if matcher.needs_camera and not (calibrated or matcher.estimates_camera):
        raise UsageError(f"{method_name(settings.method)} needs the calibration of the probe's camera; give --camera")
    return SignatureExtractor(matcher), kinds


@one_blas_thread()
def _fitted(settings: Settings) -> FittedPasses | None:
    """The settings' gallery, if it is large and can keep the method's fit."""
    assert settings.gallery is not None
    with open_gallery(settings.gallery, passphrase=settings.passphrase) as gallery:
        if gallery.database.value("SELECT count(*) FROM passes") < FEWEST_PASSES:
            return None
        columns = PassColumns.of(gallery)
        extractor, kinds = _chosen(settings, columns.kinds())
        columns = columns.take(np.isin(columns.in_3d, list(kinds)))
        fitted = fit_gallery(gallery, settings.passphrase, columns, extractor) if can_be_kept(extractor) else None
    if fitted and len(fitted) < len(columns.ids):
        _name_absent(columns.people, fitted.columns.people)
    return fitted


def _name_absent(enrolled: Iterable[str], usable: Iterable[str]) -> None:
    if absent := sorted(set(enrolled) - set(usable)):
        log.warning("left out, as this method can use none of their walks: %s", ", ".join(absent))


def verification(
    comparison: Comparison,
    name: str,
    settings: Settings,
    notices: Sequence[Notice] = (),
    own_gallery: Comparison | None = None,
) -> Verification:
    """The ratio for `name` in a comparison that was made with `settings`. Raises `InputError` if it is withheld."""
    evidence = weigh_evidence(comparison, name, own_gallery=own_gallery)
    normalisation, reference, ratio = evidence.normalisation, evidence.reference, evidence.log10_lr
    comparison, index = normalisation.comparison, normalisation.comparison.index

    def described(sample: CohortScores) -> str:
        if sample is normalisation.camera_cohort:
            return f"the {len(sample.other_scores)} people of the cohort"
        separate = sample is normalisation.gallery_cohort and settings.reference is not None
        whose = f"people of {settings.reference}" if separate else f"other people of {settings.gallery}"
        return f"the {len(sample.other_scores)} {whose}"

    of_cohort, description, trials = reference is normalisation.camera_cohort, described(reference), evidence.trials
    passes = [one for own in index.cohort for one in own] if of_cohort else [p for p in index.known if p.person != name]
    people = len(reference.other_scores)
    return Verification(
        walk=comparison.name,
        method=method_name(settings.method),
        settings=settings,
        notices=notices,
        support=comparison.support(name),
        comparison=comparison,
        name=name,
        log10_lr=ratio,
        interval=evidence.interval(),
        bounds=evidence.bounds,
        in_words=in_words(ratio),
        same_person=f"The walker is the person enrolled as {name}.",
        another_person=f"The walker is another person, from a population like {description}.",
        score=reference.score,
        lead=evidence.normalised,
        lead_over=described(evidence.least),
        share_kept=normalisation.share_kept,
        reference=Reference(description, people, len(trials), *error_rates(trials), passes_sha256(passes)),
        limits=outside_validation(evidence, gallery_is_reference=not of_cohort and settings.reference is None),
    )


def _others(population: Sequence[PassRef], own: Sequence[PassRef]) -> list[PassRef]:
    """Another gallery may hold the same person, under that name or with the same footage."""
    parts = {(one.sha256, one.part) for one in own if one.sha256}
    same = {one.person for one in population if {(one.sha256, one.part), (one.sha256, "")} & parts}
    return [one for one in population if one.person not in same and one.person != own[0].person]
