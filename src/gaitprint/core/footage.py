"""Frames as they stream in, whatever file they came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from gaitprint.core.arrays import Image
from gaitprint.core.camera import Camera
from gaitprint.core.errors import InputError

LONGEST_SIDE_PX = 8192
SAMPLES = 12
"""How many frames, spread over the footage, speak for all of it."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One upright picture with square pixels.

    It is held in the planes that decoders make, so that nothing is converted unasked. Their rows may be padded.

    Parameters
    ----------
    time : float
        In seconds from the start of the footage, or the frame's number if the footage has no rate.
    luma : (rows, columns) ndarray of uint8
        The brightness.
    chroma : (ndarray, ndarray), optional
        Cb and Cr at half size, rounded up. None for grey footage.
    full_range : bool, default True
        Whether black is 0, and not 16.
    """

    time: float
    luma: Image
    chroma: tuple[Image, Image] | None = None
    full_range: bool = True

    @classmethod
    def from_rgb(cls, time: float, rgb: Image) -> "Frame":
        """Make a frame from a colour picture.

        Parameters
        ----------
        time : float
            The frame's time.
        rgb : (rows, columns, 3) ndarray of uint8
            Red, green and blue.

        Returns
        -------
        Frame
            The picture, with its colour at half size.
        """
        luma, red, blue = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb))
        half = ((rgb.shape[1] + 1) // 2, (rgb.shape[0] + 1) // 2)
        blue, red = (cv2.resize(plane, half, interpolation=cv2.INTER_AREA) for plane in (blue, red))
        return cls(time, np.asarray(luma, np.uint8), (np.asarray(blue, np.uint8), np.asarray(red, np.uint8)))

    @property
    def size(self) -> tuple[int, int]:
        """The width and height, in pixels."""
        return self.luma.shape[1], self.luma.shape[0]

    def rgb(self) -> Image:
        """Convert the frame to a colour picture.

        Returns
        -------
        (rows, columns, 3) ndarray of uint8
            Red, green and blue, from 0 to 255.
        """
        luma = self.luma if self.full_range else cv2.addWeighted(self.luma, 255 / 219, self.luma, 0, -16 * 255 / 219)
        if self.chroma is None:
            return np.asarray(cv2.cvtColor(luma, cv2.COLOR_GRAY2RGB), np.uint8)
        gain = 1 if self.full_range else 255 / 224
        blue, red = (cv2.resize(cv2.addWeighted(c, gain, c, 0, 128 * (1 - gain)), self.size) for c in self.chroma)
        return np.asarray(cv2.cvtColor(cv2.merge([luma, red, blue]), cv2.COLOR_YCrCb2RGB), np.uint8)


class Bars(NamedTuple):
    """The widths of the black bars round a picture, in pixels."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0


class Levels(NamedTuple):
    """The values of a picture of more than 8 bits that become 0 and 255; or, of labels, what each met so far became."""

    black: float
    white: float
    labels: dict[float, int] | None = None


class Footage(ABC):
    """One camera's frames, within the part that was asked for, as a `Segmenter` gets them.

    Attributes
    ----------
    name : str
        The file or folder, as the user named it.
    timed : bool
        Whether times are seconds from the first frame of the file. If not, they are frame numbers.
    size : (int, int)
        The width and height of the first frame. A video's frames all have it; a folder's may differ.
    stored_size : (int, int)
        That size before the pixels were squared.
    clock_start : float
        The first frame's own timestamp or number, in the unit of the times.
    frame_count : int or None
        Roughly how many frames there are, if that is known without decoding.
    bars : (int, int, int, int)
        The pixels of black bar that were cut off the left, top, right and bottom. Sizes are those of what is left.
    levels : tuple or None
        How values of more than 8 bits were scaled, if there are such.
    live : bool
        Whether it is a stream, whose frames come only once.
    """

    name: str
    timed: bool
    size: tuple[int, int]
    stored_size: tuple[int, int]
    clock_start: float
    frame_count: int | None
    bars = Bars()
    levels: Levels | None = None
    live: bool = False

    @abstractmethod
    def frames(self) -> Iterator[Frame]:
        """Decode the footage. Unless it is live, each call starts again.

        Returns
        -------
        iterator of Frame
            The frames, with rising times.
        """

    @abstractmethod
    def sha256(self) -> str:
        """Hash the whole file, or a folder's pictures one after another.

        Returns
        -------
        str
            The SHA-256 in hexadecimal. "#2" follows for a file's second video stream.
        """

    def samples(self) -> Iterator[Frame]:
        """Pick a few frames that speak for the whole file, whatever part was asked for.

        Returns
        -------
        iterator of Frame
            The first frame, and then some from all over the file. Their times mean nothing.
        """
        return islice(self.frames(), SAMPLES)

    def fit(self, camera: Camera) -> Camera:
        """Adapt a calibration to these frames as they are read.

        Parameters
        ----------
        camera : Camera
            The camera that filmed this footage.

        Returns
        -------
        Camera
            The same, scaled and cut as the frames are.

        Raises
        ------
        InputError
            If the calibration is for frames of another shape.
        """
        return camera.fitted_to(self.size, self.stored_size, self.name)


def check_frame_size(size: tuple[int, int], source: str) -> None:
    if max(size) > LONGEST_SIDE_PX:
        cause = f"frames of {size[0]}x{size[1]} are over the limit of {LONGEST_SIDE_PX} pixels a side"
        raise InputError(source, cause, "scale the footage down")
