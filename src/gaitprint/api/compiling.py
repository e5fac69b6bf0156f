"""Compiling the hot loops ahead of their first use."""

from pathlib import Path

import numpy as np

from gaitprint.api.demo import demo
from gaitprint.api.describe import describe
from gaitprint.core.reading import ReadOptions
from gaitprint.core.scratch import scratch_folder
from gaitprint.formats.video_writer import write_video
from gaitprint.simulation import colour_frames, perform, side_camera

_FPS = 25


def compile_kernels() -> None:
    """Compile what enrolling and identifying need for this machine, so that their first use doesn't wait for it.

    It runs those jobs on simulated walkers in a temporary folder, which takes about half a minute the first time.

    Notes
    -----
    The compiled code is kept beside the package, or in your user cache folder if that is read-only;
    ``NUMBA_CACHE_DIR`` names another place. Rarer jobs, such as the theses' methods, still compile when first used.
    """
    with scratch_folder() as folder:
        demo(folder / "demo")
        describe(_untidy_clip(folder / "untidy.mp4"), options=ReadOptions(segmenter="background"))


def _untidy_clip(path: Path) -> Path:
    """A camera that shakes, and a speck that comes and goes, reach the code that only real footage needs."""
    performance = perform(0)
    pictures = [*colour_frames(performance, side_camera(), performance.frame_times(_FPS))]
    pictures[len(pictures) // 2][8:16, 8:16] = 0
    write_video(path, (np.roll(picture, index % 2, axis=1) for index, picture in enumerate(pictures)), _FPS)
    return path
