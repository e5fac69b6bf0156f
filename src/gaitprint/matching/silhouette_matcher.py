"""The base of the methods that compare silhouettes from one camera."""

from abc import abstractmethod

from gaitprint.core.errors import InputError
from gaitprint.core.walk import AnyWalk, Walk
from gaitprint.matching.matcher import Matcher, Signature


class SilhouetteMatcher(Matcher):
    """The base of a method that compares silhouettes from one camera.

    Implement `describe` and `~Matcher.fit`, as :doc:`/docs/api` shows.
    """

    @abstractmethod
    def describe(self, walk: Walk) -> Signature:
        """Measure a walk of the gallery, or a probe.

        Parameters
        ----------
        walk : Walk
            One pass.

        Returns
        -------
        Signature
            It is cached, so it must depend on that walk and on the method's options alone.

        Raises
        ------
        InputError
            If the method can't use the walk. Give ``walk.origin.name`` as its source.
        """

    def signature(self, walk: AnyWalk) -> Signature:
        return self.describe(seen_by_one_camera(walk))


def seen_by_one_camera(walk: AnyWalk) -> Walk:
    if not isinstance(walk, Walk):
        raise InputError(walk.origin.name, "this method can't use a 3D walk", "choose one of the hull methods")
    return walk
