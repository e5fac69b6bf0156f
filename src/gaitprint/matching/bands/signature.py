"""What `bands` keeps of a walk."""

from collections.abc import Sequence

import numpy as np

from gaitprint.core.arrays import Floats
from gaitprint.formats.packing import pack_arrays, unpack_arrays
from gaitprint.matching.bands.step import AlignedFrames, step_pictures
from gaitprint.matching.distances import stacked
from gaitprint.matching.matcher import Signature

_LEVELS = 120


def signature_of(frames: AlignedFrames) -> Signature:
    pictures = step_pictures(frames.pictures, frames.steps, frames.weights)
    return {"step": np.rint(pictures * _LEVELS).clip(-127, 127).astype(np.int8)}


def pictures_of(signatures: Sequence[Signature]) -> Floats:
    return stacked(signatures, "step") / np.float32(_LEVELS)


def with_frames(signature: Signature, frames: AlignedFrames) -> Signature:
    """A probe also keeps its frames, compressed, so that a result can say which of them support it."""
    packed = pack_arrays(vars(frames) | {"pictures": np.rint(frames.pictures * 15).astype(np.uint8)})
    return signature | {"frames": np.frombuffer(packed, np.uint8)}


def frames_of(signature: Signature) -> AlignedFrames:
    arrays = unpack_arrays(signature["frames"].tobytes())
    return AlignedFrames(**arrays | {"pictures": arrays["pictures"] / np.float32(15)})
