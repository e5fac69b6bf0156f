"""The index of a large gallery, from what its file keeps of the last fit. It gives the results that `Index` would."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaitprint.core.arrays import Arrays, Integers
from gaitprint.gallery.columns import PassColumns
from gaitprint.gallery.fitted import FittedCache
from gaitprint.gallery.signatures import ids_with_signatures, signatures_of, stored_signatures
from gaitprint.gallery.store import Gallery, open_gallery, passes_changed
from gaitprint.intake.sources import PathLike
from gaitprint.matching.by_stretches import ByStretches
from gaitprint.matching.matcher import Scorer, Signature
from gaitprint.matching.staged_fit import FitsInStages
from gaitprint.recognition.conditions import RECORD, Conditions
from gaitprint.recognition.index import Index, SpreadSample
from gaitprint.recognition.passes import PassRef, PassSignatures, extract_signatures, gallery_passes
from gaitprint.recognition.ratio import Spread
from gaitprint.recognition.signatures import SignatureExtractor, bare, conditions_of, scores_of

FEWEST_PASSES = 2000
"""A smaller gallery is fitted in a tenth of a second, and nearly every enrolment changes its model."""

# Writing waits for a check of the whole file, which takes longer than measuring so many passes again.
_MOST_SIGNATURES_NOT_KEPT = 8
_CONDITIONS = "conditions"


def can_be_kept(extractor: SignatureExtractor) -> bool:
    """A plug-in that builds on a method of gaitprint's may have a `fit` of its own."""
    return isinstance(extractor.matcher, FitsInStages) and not extractor.outside_version


@dataclass(frozen=True, eq=False)
class FittedPasses(Mapping[PassRef, Signature]):
    """A method, fitted on the `columns` that it can use. Their other facts and signatures are read if asked for."""

    path: PathLike
    passphrase: str | None = field(repr=False)
    extractor: SignatureExtractor
    columns: PassColumns = field(repr=False)
    scorer: Scorer = field(repr=False)
    conditions: Conditions = field(repr=False)
    spread: Spread | None

    def __len__(self) -> int:
        return len(self.columns.ids)

    def __iter__(self) -> Iterator[PassRef]:
        return iter(self._passes)

    def __getitem__(self, one: PassRef) -> Signature:
        return self._signatures[one]

    @cached_property
    def _passes(self) -> list[PassRef]:
        wanted = dict(zip(self.columns.ids.tolist(), self.columns.people, strict=True))
        passes = [one for one in gallery_passes(self.path, self.passphrase) if wanted.get(one.key.id) == one.person]
        if len(passes) < len(self):
            raise passes_changed(self.path)
        return passes

    @cached_property
    def _signatures(self) -> PassSignatures:
        return extract_signatures(self, self.extractor)


def fit_gallery(
    gallery: Gallery, passphrase: str | None, columns: PassColumns, extractor: SignatureExtractor
) -> FittedPasses | None:
    """None if the method can use none of the `columns`, which were listed since the gallery was opened."""
    assert isinstance(extractor.matcher, FitsInStages)
    method, key = ByStretches(extractor.matcher), extractor.key
    measured = np.isin(columns.ids, ids_with_signatures(gallery, key))
    others = gallery.passes_by_id(columns.ids[~measured].tolist())
    keep = len(others) > _MOST_SIGNATURES_NOT_KEPT
    made = signatures_of(gallery, others, key, extractor.signature, keep=keep, portable=extractor.portable)
    fresh = {one.id: signature for one, signature in made.items()}
    if not len((columns := columns.take(measured | np.isin(columns.ids, list(fresh)))).ids):
        return None

    def signatures(ids: Integers) -> list[Signature]:
        wanted = ids.tolist()
        found = stored_signatures(gallery, key, wanted) | {one: fresh[one] for one in wanted if one in fresh}
        if len(found) < len(wanted):
            raise passes_changed(gallery.path)
        return [found[one] for one in wanted]

    def project(model: Arrays, ids: Integers) -> Arrays:
        block = signatures(ids)
        records = np.frombuffer(conditions_of(block), np.uint8).reshape(len(block), -1)
        return method.project(model, list(map(bare, block))) | {_CONDITIONS: records}

    people = columns.people.tolist()
    training, sample = method.training_walks(people), SpreadSample.of(people)
    training_ids, training_people = columns.ids[training], columns.people[training].tolist()
    model, vectors = FittedCache(gallery, f"{key} {extractor.matcher.model_dump_json()}").fit(
        columns.ids,
        training_ids,
        training_people,
        lambda: method.learn(list(map(bare, signatures(training_ids))), training_people),
        project,
    )
    conditions = np.frombuffer(vectors.pop(_CONDITIONS), RECORD).view(np.recarray)
    # Scoring the sample's probes against everyone would take longer than the search itself.
    few = np.concatenate([training, sample.known])
    of_few = method.scorer(model, method.take(vectors, few), columns.people[few].tolist(), range(len(training)))
    spread = sample.spread(scores_of(of_few, signatures(columns.ids[sample.probes]))[:, len(training) :])
    scorer = method.scorer(model, vectors, people, training)
    return FittedPasses(gallery.path, passphrase, extractor, columns, scorer, conditions, spread)


@dataclass(frozen=True, eq=False)
class LargeIndex(Index):
    known: FittedPasses = field(repr=False)

    @cached_property
    def owners(self) -> list[str]:
        return list(self.known.columns.people.tolist())

    @cached_property
    def has_hulls(self) -> bool:
        return bool(self.known.columns.in_3d.any())

    @cached_property
    def conditions(self) -> Conditions:
        return self.known.conditions

    @cached_property
    def scorer(self) -> Scorer:
        return self.known.scorer

    def _spread_among_known(self) -> Spread | None:
        return self.known.spread

    def _extracted_by(self, extractor: SignatureExtractor, cohort: Sequence[PassSignatures]) -> Index:
        known = self.known
        with open_gallery(known.path, passphrase=known.passphrase) as gallery:
            if not PassColumns.of(gallery).include(known.columns):
                raise passes_changed(known.path)
            fitted = fit_gallery(gallery, known.passphrase, known.columns, extractor)
        return LargeIndex(extractor, fitted, cohort) if fitted else Index(extractor, {}, cohort)
