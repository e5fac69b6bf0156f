"""Arrays and walks as bytes, for galleries and caches. Nothing is pickled. The layout is in docs/formats.md."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.numpy
import zstandard

from gaitprint.core.arrays import Array, Arrays
from gaitprint.core.camera import Camera
from gaitprint.core.runs import Hulls, Silhouettes
from gaitprint.core.walk import AnyWalk, Corrections, HullWalk, Origin, Walk

_CAMERA_ARRAYS = ("matrix", "distortions", "rotation", "translation_m")


def pack_arrays(arrays: Arrays, *, compact: bool = True) -> bytes:
    """A safetensors file inside one checksummed Zstandard frame. If not `compact`, it unpacks as fast as it copies."""
    tensors = safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in arrays.items()})
    return zstandard.ZstdCompressor(3 if compact else -100, write_checksum=True).compress(tensors)


def unpack_arrays(packed: bytes) -> Arrays:
    return safetensors.numpy.load(zstandard.decompress(packed))


def walk_facts(walk: AnyWalk) -> dict[str, Any]:
    """All of a walk but its shapes and times, as plain values."""
    origin = {"name": walk.origin.name, "sha256": walk.origin.sha256, "track": walk.origin.track}
    facts: dict[str, Any] = {"timed": walk.timed, "origin": origin, "segmenter": walk.segmenter}
    if isinstance(walk, HullWalk):
        facts |= {
            "voxel_m": walk.hulls.voxel_m,
            "rig": [camera_facts(camera) for camera in walk.rig],
            "cameras_left_out": dict(walk.cameras_left_out),
        }
    else:
        facts |= {
            "frame_size": walk.frame_size,
            "camera": walk.camera and camera_facts(walk.camera),
            "frames_left_out": dict(walk.frames_left_out),
            "corrections": asdict(walk.corrections),
            "camera_moves": walk.camera_moves,
        }
    return facts


def walk_to_arrays(walk: AnyWalk) -> Arrays:
    shapes = walk.hulls if isinstance(walk, HullWalk) else walk.silhouettes
    text = json.dumps(walk_facts(walk), default=lambda number: number.item()).encode()
    # Neighbouring runs differ little, so each column's steps compress far better than the runs.
    steps = np.ascontiguousarray(np.diff(shapes.runs, axis=0, prepend=np.int16(0)).T)
    arrays = {"facts": np.frombuffer(text, np.uint8), "times": walk.times, "run_steps": steps, "starts": shapes.starts}
    if isinstance(walk, Walk) and walk.keypoints is not None:
        arrays["keypoints"] = walk.keypoints.astype(np.float32)
    return arrays


def walk_from_arrays(arrays: Arrays) -> AnyWalk:
    facts = json.loads(arrays["facts"].tobytes())
    runs = np.ascontiguousarray(np.cumsum(arrays["run_steps"], axis=1, dtype=np.int16).T)
    times, timed, origin = arrays["times"], facts["timed"], Origin(**facts["origin"])
    # Walks that were stored in gallery format 1 don't say what made them, and all come from a fixed camera.
    segmenter, camera_moves = facts.get("segmenter", ""), facts.get("camera_moves", False)
    if "voxel_m" in facts:
        hulls, rig = Hulls(runs, arrays["starts"], facts["voxel_m"]), tuple(map(camera_of_facts, facts["rig"]))
        return HullWalk(hulls, times, timed, origin, rig, facts["cameras_left_out"], segmenter)
    corrections = facts["corrections"]
    return Walk(
        Silhouettes(runs, arrays["starts"]),
        times,
        timed,
        tuple(facts["frame_size"]),
        origin,
        facts["camera"] and camera_of_facts(facts["camera"]),
        facts["frames_left_out"],
        Corrections(tuple(corrections["mid_stance_times"]), corrections["left_foot_passes_first"]),
        segmenter,
        arrays.get("keypoints"),
        camera_moves,
    )


def pack_walk(walk: AnyWalk) -> bytes:
    return pack_arrays(walk_to_arrays(walk))


def unpack_walk(packed: bytes) -> AnyWalk:
    return walk_from_arrays(unpack_arrays(packed))


def camera_facts(camera: Camera) -> dict[str, Any]:
    arrays = {key: getattr(camera, key).tolist() for key in _CAMERA_ARRAYS}
    return {"name": camera.name, "size": camera.size, "fisheye": camera.fisheye, "to_scale": camera.to_scale, **arrays}


def camera_of_facts(facts: dict[str, Any]) -> Camera:
    arrays: dict[str, Array] = {key: np.array(facts[key], float) for key in _CAMERA_ARRAYS}
    return Camera(
        facts["name"],
        tuple(facts["size"]),
        fisheye=facts["fisheye"],
        floor=True,
        to_scale=facts.get("to_scale", True),
        **arrays,
    )
