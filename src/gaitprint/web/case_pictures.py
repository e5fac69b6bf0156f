"""A case's pictures: the footage if it is at hand, and else silhouettes."""

from typing import Literal

import numpy as np
from fastapi import APIRouter, Response

from gaitprint.api.casework.pictures import TILE, blank, close_up, with_floor, with_masks
from gaitprint.core.errors import UsageError
from gaitprint.reports.overlays import overlay_tile
from gaitprint.web.case_records import played_frames
from gaitprint.web.cases import OnPage
from gaitprint.web.workspace import picture_response

router = APIRouter(prefix="/api/cases/{case_id}")


@router.get("/clips/{clip_id}/{index}")
def frame(held: OnPage, clip_id: int, index: int, layer: Literal["none", "masks", "floor"] = "none") -> Response:
    case = held.case()
    clip = case.clip(clip_id)
    if not 0 <= index < len(clip.shown_times):
        raise UsageError(f"there is no frame {index}")
    frames, time = held.workspace.frames(case, clip), clip.shown_times[index]
    picture = frames.at(time) if frames else blank(clip.size)
    if layer == "floor" and (camera := case.shown_camera) and camera.size == clip.size:
        return picture_response(with_floor(picture, camera))
    shown = list(clip.passes.values()) if layer == "masks" or not frames else []
    return picture_response(with_masks(picture, time, shown))


@router.get("/passes/{pass_id}")
def pass_picture(held: OnPage, pass_id: int) -> Response:
    """A silhouette: a long clip has many passes, and the footage of each would have to be decoded."""
    walk = held.case().clip_of(pass_id).passes[pass_id]
    return picture_response(close_up(None, walk, len(walk) // 2))


@router.get("/strips/{rank}")
def strip(held: OnPage, rank: int) -> Response:
    """A tile for each frame that is played, side by side: the walker for rank 0, else that candidate's overlay."""
    outcome = held.outcome()
    (probe, overlays), case, played = outcome.overlays, outcome.case, played_frames(outcome)
    if rank == 0:
        frames = held.workspace.frames(case, next(clip for clip in case.clips if clip.sha256 == probe.origin.sha256))
        return picture_response(np.hstack([close_up(frames, probe, frame) for frame in played]))
    if not 1 <= rank <= len(overlays):
        raise UsageError(f"there is no candidate {rank}")
    candidate = list(overlays.values())[rank - 1]
    return picture_response(np.hstack([overlay_tile(probe, frame, candidate, TILE) for frame in played]))
