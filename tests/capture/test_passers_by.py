"""Recordings in which someone else walks too, and for longer."""

import cv2
import numpy as np
import pytest

from gaitprint.api.enroll import enroll
from gaitprint.api.enroll_apart import Job, enroll_apart
from gaitprint.api.enrolled_walks import list_walks
from gaitprint.capture.folder import CaptureFolder
from gaitprint.core.errors import DoubtfulEnrolmentError
from gaitprint.core.reading import ReadOptions
from gaitprint.formats.cameras import write_rig
from gaitprint.formats.video_writer import write_video
from gaitprint.simulation import TUNNEL_HEADING_DEG, Route, perform, side_camera, silhouettes, write_clip
from tests.matching.simulated import RIG

FPS = 12


def test_a_rigs_longest_pass_is_not_taken_for_the_subjects(tmp_path):
    captures, rig, gallery = CaptureFolder(tmp_path / "recordings"), tuple(RIG[n] for n in (0, 2, 5, 7)), tmp_path / "g"
    walk, times = captures.new_walk("p1"), np.arange(0, 4.5, 1 / FPS)
    captures.put({"path": f"walks/{walk.name}", "subject": "p1", "started": "2026-01-01T10:00:00+00:00"})
    walkers = [perform(n, route=Route(TUNNEL_HEADING_DEG, length_m)) for n, length_m in ((1, 2.6), (2, 3.6))]
    for camera in rig:
        views = [silhouettes(one, camera, times) for one in walkers]
        frames = (view.mask(index, camera.size) * 255 for view in views for index in range(len(times)))
        write_video(walk / f"{camera.name}.mkv", frames, FPS, lossless=True)
    write_rig(tmp_path / "rig.toml", rig)

    outcome = enroll_apart(Job(str(gallery), "p1", str(walk), str(tmp_path / "rig.toml"), "", "yes", None))
    assert (outcome.held, [one.start_s > 4 for one in outcome.passes]) == (True, [False, True])
    for jpeg in outcome.pictures.values():
        rows = np.flatnonzero(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE).max(axis=1) > 128)
        assert np.ptp(rows) > 0.7 * 192
    with pytest.raises(DoubtfulEnrolmentError, match="passer-by"):
        enroll(gallery, "p1", walk, options=ReadOptions(rig=rig, voxel_m=0.02))
    enroll(gallery, "p1", walk, options=ReadOptions(rig=rig, voxel_m=0.02, track=1))
    assert [one.track for one in list_walks(gallery, "p1")] == [1]


def test_the_person_model_enrols_with_no_background(tmp_path, with_model):
    clip = write_clip(tmp_path / "a.mkv", perform(1, route=Route(length_m=3)), side_camera(), fps=FPS)
    outcome = enroll_apart(Job(str(tmp_path / "g"), "p1", str(clip), "", "", "yes", None, "person"))
    assert (outcome.error, [one.segmenter for one in list_walks(tmp_path / "g", "p1")]) == ("", ["person"])
