"""The network's cost for each pass, and once for each process."""

import cv2

from benchmarks.harness import Timing, best_seconds
from gaitprint.motion import network
from gaitprint.motion.registration import register_frames
from gaitprint.simulation import side_walk


def measure():
    walk = side_walk(1)
    registered = register_frames(walk)
    cv2.setNumThreads(1)

    def from_cold():
        network._network.cache_clear()
        network.predict(registered)

    yield Timing("the network: loading it, and a first pass", best_seconds(from_cold, 2))
    yield Timing(f"the network: a pass of {len(walk)} frames", best_seconds(lambda: network.predict(registered)))
    yield Timing("aligning those frames", best_seconds(lambda: register_frames(walk)), note="shared with `bands`")
