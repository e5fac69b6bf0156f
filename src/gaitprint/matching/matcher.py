"""What every method must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from gaitprint.core.arrays import Arrays, Floats
from gaitprint.core.walk import AnyWalk

Signature = Arrays
"""What a method keeps of one walk: named numeric arrays, so that it can be cached without pickling."""

Scorer = Callable[[Sequence[Signature]], Floats]
"""From probes' signatures to scores (probes, gallery walks). Higher is more alike; -inf is "can't be compared".

A probe's row must not depend on the other probes of its batch.
"""


class Matcher(BaseModel, ABC):
    """The base of every method of comparing walks.

    A method makes a signature of each walk, and is fitted on a gallery's signatures to give a scorer. It is a frozen
    pydantic model whose fields are its options, which users set as ``name:option=value,option=a+b``. Pass an instance
    as ``method``, or list the class under the entry point ``gaitprint.matchers``.

    See Also
    --------
    SilhouetteMatcher : The base for a method that compares one camera's silhouettes.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    needs_hulls: ClassVar[bool] = False
    """Whether only walks enrolled in 3D can be its gallery."""
    needs_camera: ClassVar[bool] = False
    """Whether a probe must carry its camera's calibration. If not, a gallery walk's signature must do as a probe's."""
    estimates_camera: ClassVar[bool] = False
    """Whether it `needs_camera`, but finds one from the walker for a probe that has none."""
    version: ClassVar[int] = 1
    """Raise it when the signature changes, so that cached ones are rebuilt."""

    @abstractmethod
    def signature(self, walk: AnyWalk) -> Signature:
        """Measure a gallery walk.

        Parameters
        ----------
        walk : Walk or HullWalk
            One pass.

        Returns
        -------
        Signature
            It is cached, so it must depend on that walk and on `signature_key` alone.

        Raises
        ------
        InputError
            If the method can't use the walk. Give ``walk.origin.name`` as its source.
        """

    def probe_signature(self, walk: AnyWalk) -> Signature:
        """Measure a probe. By default this is `signature`.

        Parameters
        ----------
        walk : Walk or HullWalk
            One pass.

        Returns
        -------
        Signature
            What the scorer is given.

        Raises
        ------
        InputError
            If the method can't use the walk.
        """
        return self.signature(walk)

    @abstractmethod
    def fit(self, signatures: Sequence[Signature], people: Sequence[str]) -> Scorer:
        """Learn from the gallery.

        Parameters
        ----------
        signatures : list of Signature
            One for each of the gallery's passes.
        people : list of str
            Who walks in each.

        Returns
        -------
        Scorer
            A function that scores probes against those passes, in that order.
        """

    @property
    def signature_key(self) -> str:
        """The name of its signatures in caches. Methods or options that make the same signatures may share one."""
        return f"{type(self).__module__}.{type(self).__qualname__}/{self.version}/{self.model_dump_json()}"
