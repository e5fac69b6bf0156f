"""A segmenter from any detector that gives each person's mask in one picture."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gaitprint.core.arrays import Array, Image
from gaitprint.core.errors import UsageError
from gaitprint.core.footage import Footage, Frame
from gaitprint.core.runs import mask_runs
from gaitprint.core.tracks import Segmenter, Track
from gaitprint.segmentation.camera_motion import CameraMotion
from gaitprint.segmentation.figures import Figure, figures_in
from gaitprint.segmentation.tracking import follow


class Detector(Segmenter):
    """A segmenter for which you write only `masks`.

    gaitprint follows the people from frame to frame, and notices when the camera moves. :doc:`/docs/segmenters` has an
    example.
    """

    @abstractmethod
    def masks(self, rgb: Image) -> Iterable[Array]:
        """Find the people in one picture.

        Parameters
        ----------
        rgb : (rows, columns, 3) ndarray of uint8
            Red, green and blue.

        Returns
        -------
        iterable of (rows, columns) ndarray
            A mask of the whole picture for each person. Zero is the background.
        """

    def tracks(self, footage: Footage) -> Iterator[Track]:
        camera = CameraMotion(footage.size, timed=footage.timed)
        frames = ((frame, self._figures(frame, camera)) for frame in footage.frames())
        for track in follow(frames, timed=footage.timed):
            yield replace(track, camera_moves=camera.spans_during(track.detections), is_person=True)

    def _figures(self, frame: Frame, camera: CameraMotion) -> list[Figure]:
        figures = []
        for mask in self.masks(frame.rgb()):
            if mask.shape != frame.luma.shape:
                raise UsageError(f"{self.name} gave a mask of shape {mask.shape} for a frame of {frame.luma.shape}")
            figures += figures_in(mask_runs(mask))[:1]
        camera.observe(frame, [figure.box for figure in figures])
        return figures
