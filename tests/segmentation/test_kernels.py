import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse import csgraph, lil_array

from gaitprint.core.runs import Silhouettes, draw_runs, mask_runs
from gaitprint.intake.track_measurements import mask_changes
from gaitprint.segmentation.cut import minimum_cut
from gaitprint.segmentation.figures import connected_pieces

randoms = st.integers(0, 10**6).map(np.random.default_rng)


@given(randoms)
def test_pieces_are_scipys(random):
    mask = random.random((20, 25)) < random.uniform(0.1, 0.7)
    runs, (labels, _) = mask_runs(mask), ndimage.label(mask, np.ones((3, 3)))
    piece_of_run, pieces = connected_pieces(runs)
    assert (piece_of_run + 1 == labels[runs[:, 0], runs[:, 1]]).all()
    boxes = [[x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(labels)]
    assert pieces.tolist() == np.column_stack([boxes, np.bincount(labels.ravel())[1:]]).tolist()


@given(randoms)
def test_the_cut_is_as_cheap_as_scipys_maximum_flow(random):
    rows, width = 9, 11
    count, steps = rows * width, (1, -1, width, -width)
    excess = np.pad(random.integers(-20, 40, (rows - 2, width - 2)), 1, constant_values=-1000).ravel().astype(np.int32)
    links = random.integers(0, 25, (4, count)).astype(np.int32)
    graph = lil_array((count + 2, count + 2), dtype=np.int32)
    graph[count, :count], graph[:count, count + 1] = np.maximum(excess, 0), np.maximum(-excess, 0)
    for pixel in np.flatnonzero(excess > -1000):
        for side, step in enumerate(steps):
            graph[pixel, pixel + step] = links[side, pixel]
    chosen = np.append(minimum_cut(excess, links, width), [1, 0]) > 0
    cost = graph.toarray()[chosen][:, ~chosen].sum()
    assert cost == csgraph.maximum_flow(graph.tocsr(), count, count + 1).flow_value


@given(randoms)
def test_mask_changes_are_those_of_drawn_masks(random):
    shapes = Silhouettes.from_masks(random.random((4, 12, 15)) < 0.5)
    partners, first_rows = random.integers(0, 4, 4), random.integers(0, 10, 4)
    for frame, change in enumerate(mask_changes(shapes.runs, shapes.starts, partners, first_rows)):
        one, other = (
            draw_runs(shapes.frame(index), (15, 12))[first_rows[frame] :] for index in (frame, partners[frame])
        )
        assert np.isclose(change, (one ^ other).sum() / (one | other).sum())
