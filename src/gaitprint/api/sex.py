"""Sex classification, trained on the user's own labels. No trained model comes with the package."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self, get_args

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.core.errors import UsageError
from gaitprint.core.parallel import parallel_map
from gaitprint.core.reading import ReadOptions
from gaitprint.intake.sources import Source, read_one_person
from gaitprint.matching.sex import Features, Kernel, SexModel, sex_features


@dataclass(frozen=True, eq=False)
class SexClassifier:
    """A classifier of sex from side views, which you train on your own labelled walks.

    Make one with `fit`. No trained model comes with gaitprint.

    Attributes
    ----------
    model : object
        The support vector machine. Its ``ranked_features`` has the p-value of each feature that is used, best first.
    features : {"average", "harmonic"}
        The ellipse features that it was trained on.

    Notes
    -----
    It knows only people like those it learnt from, and no accuracy is claimed. The study ``sex`` measures it on your
    data. The method is that of [1]_.

    References
    ----------
    .. [1] Lily Lee, *Gait Analysis for Classification*, PhD thesis, MIT, 2002, section 5.1.
    """

    model: SexModel
    features: Features

    @classmethod
    def fit(
        cls,
        walks: Sequence[Source],
        labels: Sequence[str],
        *,
        features: Features = "average",
        kernel: Kernel = "linear",
        select: bool = True,
        options: ReadOptions | None = None,
    ) -> Self:
        """Train a classifier.

        Parameters
        ----------
        walks : list of Source
            Side views, each of one person.
        labels : list of str
            One of two labels for each walk. Both count the same, however many walks they have.
        features : {"average", "harmonic"}, default "average"
            The ellipses' means and spreads, or their rhythms.
        kernel : {"linear", "gaussian", "polynomial"}, default "linear"
            That of the support vector machine. The polynomial is quadratic.
        select : bool, default True
            Keep only the features that an analysis of variance ranks best.
        options : ReadOptions, optional
            How every walk is read.

        Returns
        -------
        SexClassifier
            The trained classifier.

        Raises
        ------
        InputError
            If a walk is unusable.
        UsageError
            If there is not one label for each walk, there are not two different labels, or an option is unknown.
        """
        if len(walks) != len(labels):
            raise UsageError(f"there are {len(walks)} walks but {len(labels)} labels")
        if features not in get_args(Features) or kernel not in get_args(Kernel):
            raise UsageError(f"features must be one of {get_args(Features)}, and the kernel one of {get_args(Kernel)}")
        vectors = _vectors(walks, features, options)
        return cls(SexModel(vectors, labels, features, kernel=kernel, select=select), features)

    def predict(self, walks: Sequence[Source], *, options: ReadOptions | None = None) -> list[str]:
        """Label some walks.

        Parameters
        ----------
        walks : list of Source
            Side views, each of one person.
        options : ReadOptions, optional
            How every walk is read.

        Returns
        -------
        list of str
            One of the two labels for each walk. There is no "unsure".

        Raises
        ------
        InputError
            If a walk is unusable.
        """
        return self.model.predict(_vectors(walks, self.features, options)) if walks else []


def _vectors(walks: Sequence[Source], features: Features, options: ReadOptions | None) -> Floats:
    return np.array([*parallel_map(partial(_vector, features, options), walks, "Measuring")])


def _vector(features: Features, options: ReadOptions | None, walk: Source) -> Floats:
    return sex_features(read_one_person(walk, options), features)
