"""Whose each pass is, as columns. For 100,000 passes, an object each would take longer than a search of them all."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitprint.core.arrays import Flags, Integers
from gaitprint.gallery.store import SEGMENTER, Gallery, commonest_segmenter


@dataclass(frozen=True, eq=False)
class PassColumns:
    """In the order of enrolment. `people` and `segmenters` hold strings."""

    ids: Integers
    recording_ids: Integers
    in_3d: Flags
    people: np.ndarray
    segmenters: np.ndarray

    @classmethod
    def of(cls, gallery: Gallery) -> Self:
        """Of a gallery that is not empty."""
        columns = ("passes.id", "recording_id", "kind = 'hulls'", "person_id", SEGMENTER)
        query = f"""SELECT {", ".join(f"group_concat({column}, char(10))" for column in columns)}
            FROM passes INDEXED BY passes_by_recording CROSS JOIN recordings ON recordings.id = recording_id"""
        with gallery.database.snapshot():
            *numbers, segmenters = gallery.database.rows(query)[0]
            names = dict(gallery.database.rows("SELECT id, name FROM people"))
        ids, recording_ids, in_3d, person_ids = (np.fromstring(text, np.int64, sep="\n") for text in numbers)
        people = np.array(list(map(names.__getitem__, person_ids.tolist())), object)
        found = cls(ids, recording_ids, in_3d.astype(bool), people, np.array(segmenters.split("\n"), object))
        return found.take(np.argsort(ids))

    def take(self, chosen: Flags | Integers) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    def include(self, others: Self) -> bool:
        """Whether all of those passes are here, under the same names."""
        return np.array_equal(self.people[np.isin(self.ids, others.ids)], others.people)

    def kinds(self) -> list[tuple[str, bool]]:
        """People with whether a walk of theirs is in 3D. Where all walks are of one kind, one stands for all."""
        some = slice(1 if self.in_3d.min() == self.in_3d.max() else None)
        return list(zip(self.people[some].tolist(), self.in_3d[some].tolist(), strict=True))

    def segmenter(self) -> str:
        return commonest_segmenter(self.segmenters[np.unique(self.recording_ids, return_index=True)[1]].tolist())
