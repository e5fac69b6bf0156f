"""Keeping what was measured of a pass for as long as the pass lives."""

from collections.abc import Callable
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from gaitprint.core.runs import Silhouettes
from gaitprint.core.walk import Walk

Value = TypeVar("Value")


class PassMemo(Generic[Value]):
    """By the silhouettes, as a walk is copied whenever it is given a name or a camera."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Silhouettes, tuple[tuple[object, ...], Value]] = WeakKeyDictionary()

    def of(self, walk: Walk, facts: tuple[object, ...], measure: Callable[[], Value]) -> Value:
        """It is measured again if the walk's times have changed, or the other `facts` that it depends on."""
        facts, known = (*facts, walk.times.tobytes()), self._known.get(walk.silhouettes)
        if known is None or known[0] != facts:
            known = self._known[walk.silhouettes] = (facts, measure())
        return known[1]
