from dataclasses import replace

import numpy as np
import pytest

from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Origin
from gaitprint.geometry.agreement import coverage
from gaitprint.geometry.projection import project_hulls
from gaitprint.geometry.synchronisation import View
from gaitprint.intake.hull_walks import carve_footage
from gaitprint.intake.rig_footage import RigFootage
from gaitprint.motion.hull_gait import hull_gait
from gaitprint.motion.tight_hulls import tight_hulls
from gaitprint.simulation import TUNNEL_HEADING_DEG, Person, Route, perform, probe_cameras, silhouettes, tunnel_rig
from tests.matching.simulated import hull_walk

THREE = tuple(tunnel_rig((320, 240))[index] for index in (0, 2, 5))
STRAIGHT = Route(heading_deg=TUNNEL_HEADING_DEG, length_m=3.5)


def carved(performance):
    times = performance.frame_times(25)
    views = [View(camera, silhouettes(performance, camera, times), times) for camera in THREE]
    walk = carve_footage(RigFootage(views, True, Origin(performance.name), {}), ReadOptions(rig=THREE, voxel_m=0.015))
    return walk, np.arange(len(walk) // 3, 2 * len(walk) // 3, 3)


def wrong_share(hulls, performance, times):
    """Of the true silhouettes in cameras that took no part, the area by which the hulls' differ."""
    wrong = area = 0
    for camera in probe_cameras():
        drawn, true = project_hulls(hulls, camera), silhouettes(performance, camera, times)
        wrong += sum((drawn.mask(i, camera.size) != true.mask(i, camera.size)).sum() for i in range(len(true)))
        area += true.cell_counts.sum()
    return wrong / area


@pytest.mark.parametrize(("turn_deg", "most"), [(0, 0.6), (60, 0.7)])
def test_hulls_from_three_cameras_come_nearer_to_the_true_body(turn_deg, most):
    performance = perform(1, route=replace(STRAIGHT, turn_deg=turn_deg))
    walk, frames = carved(performance)
    tight = tight_hulls(walk, hull_gait(walk), frames)
    before, after = (wrong_share(hulls, performance, walk.times[frames]) for hulls in (walk.hulls.take(frames), tight))
    assert after < most * before
    assert set(map(tuple, tight.voxels(0))) < set(map(tuple, walk.hulls.voxels(frames[0])))


def test_a_limp_and_a_still_arm_are_not_mirrored_away():
    person = Person.numbered(2)
    person = replace(person, style=replace(person.style, arm_swing_deg=20, arm_imbalance=0.9))
    walk, frames = carved(perform(person, route=STRAIGHT, limp=0.8))
    tight = tight_hulls(walk, hull_gait(walk), frames)
    for camera in THREE:
        own = project_hulls(walk.hulls, camera, frames=frames)
        assert min(coverage(tight.frame(i), tight.voxel_m, camera, own.frame(i)) for i in range(len(own))) > 0.94


@pytest.mark.parametrize("cameras", [12, 0])
def test_hulls_stay_whole_with_many_cameras_or_with_none_on_record(cameras):
    walk = replace(hull_walk(1), rig=hull_walk(1).rig[:cameras])
    frames = np.arange(0, len(walk), 7)
    assert np.array_equal(tight_hulls(walk, hull_gait(walk), frames).runs, walk.hulls.take(frames).runs)
