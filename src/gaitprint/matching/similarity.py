"""From the cosines of several parts to one score, in which a close part counts for much and a spoilt one for little."""

from collections.abc import Sequence

import numpy as np

from gaitprint.core.arrays import Array, Floats
from gaitprint.core.kernel import kernel

# No part can be more than 20 times closer than chance, so none decides alone.
_MOST_ALIKE = 0.95
# A gallery's vectors are whole numbers of this share of their length: half the memory, for an error of 0.00001.
_STEP = np.float32(1 / 32767)
# So many walks' vectors of one part stay in the processor's cache.
_GALLERY_WALKS_AT_ONCE = 1024


def as_stored(vectors: Floats) -> Array:
    """Vectors that are at most 1 long, as `similarity` takes a gallery's."""
    return np.asarray(np.rint(vectors / _STEP).astype(np.int16))


def similarity(probes: Sequence[Floats], gallery: Sequence[Array]) -> Floats:
    """(probes, gallery walks): the mean over the parts of -log(1 - 0.95 cosine).

    Each part's vectors are (walks, size), and at most 1 long. A shorter one speaks more weakly, for or against anyone.
    """
    scores, scaled = np.empty((len(probes[0]), len(gallery[0])), np.float32), [own * _STEP for own in probes]
    for first in range(0, scores.shape[1], _GALLERY_WALKS_AT_ONCE):
        walks = slice(first, first + _GALLERY_WALKS_AT_ONCE)
        product = np.ones(scores[:, walks].shape, np.float32)
        for own, enrolled in zip(scaled, gallery, strict=True):
            _multiply_by_gaps(product.ravel(), (own @ enrolled[walks].astype(np.float32).T).ravel())
        np.divide(np.log(product, out=product), -len(gallery), out=scores[:, walks])
    return scores


def part_margins(probes: Sequence[Floats], gallery: Sequence[Array], walk_index: int, others: Sequence[int]) -> Floats:
    """(parts, probes): by how much each part fits one gallery walk better than it fits the `others` on average."""
    pairs = zip(probes, gallery, strict=True)
    scores = np.array([similarity([own], [enrolled[[walk_index, *others]]]) for own, enrolled in pairs])
    return np.asarray(scores[:, :, 0] - (scores[:, :, 1:].mean(axis=2) if others else 0))


@kernel
def _multiply_by_gaps(product: Floats, cosines: Floats) -> None:
    for index in range(len(product)):
        product[index] *= np.float32(1) - np.float32(_MOST_ALIKE) * cosines[index]
