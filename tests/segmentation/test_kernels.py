import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse import csgraph, lil_array

from gaitprint.core.runs import Silhouettes, draw_runs, mask_runs
from gaitprint.intake.track_measurements import mask_changes
from gaitprint.segmentation.cut import minimum_cut
from gaitprint.segmentation.figures import connected_pieces
from gaitprint.segmentation.resampling import resample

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
def test_the_cut_is_nearly_as_cheap_as_scipys_maximum_flow(random):
    rows, width = random.integers(6, 45, 2)
    count, blobs = rows * width, 1500 * ndimage.gaussian_filter(random.normal(size=(rows, width)), 3)
    gains = np.pad((blobs + random.normal(50, 200, blobs.shape))[1:-1, 1:-1], 1, constant_values=-8000).astype(int)
    links = random.integers(30, 400, (2, rows, width))
    graph = lil_array((count + 2, count + 2), dtype=np.int32)
    graph[count, :count], graph[:count, count + 1] = np.maximum(gains, 0).ravel(), np.maximum(-gains, 0).ravel()
    for step, link in zip((1, width), links.reshape(2, -1), strict=True):
        pixels = np.arange(count - step)
        graph[pixels, pixels + step] = graph[pixels + step, pixels] = link[:-step]
    graph = graph.tocsr()
    grid, cheapest = np.array([gains, *links], np.int16), csgraph.maximum_flow(graph, count, count + 1).flow_value
    for cut, slack in ((minimum_cut(grid), 1.1), (minimum_cut(grid, sweeps=100), 1.02)):
        chosen = np.append(cut, [1, 0]) > 0
        assert graph[chosen][:, ~chosen].sum() <= slack * cheapest


@given(randoms)
def test_resampling_is_opencvs(random):
    size, (left, top) = random.integers(3, 100, 2), random.integers(0, 20, 2)
    plane = ndimage.gaussian_filter(random.uniform(0, 255, random.integers(5, 120, 2)), 1).astype(np.uint8)
    zoom, roll, (gain, offset) = *random.normal(0, 0.004, 2), random.normal([1, 0], [0.1, 10])
    warp = np.array([[1 + zoom, roll, random.normal(0, 8)], [-roll, 1 + zoom, random.normal(0, 8)], [0, 0, 1]])
    resample(plane, warp, 0, left, top, np.array([gain, offset]), result := np.empty(size[::-1], np.uint8))
    matrix, flags = (warp @ [[1, 0, left], [0, 1, top], [0, 0, 1]])[:2], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    truth = cv2.warpAffine(plane.astype(np.float32), matrix, size, None, flags, cv2.BORDER_REPLICATE)
    errors = np.abs(result - (gain * truth + offset).clip(0, 255))
    assert errors.mean() < 0.6
    assert errors.max() < 8


@given(randoms)
def test_mask_changes_are_those_of_drawn_masks(random):
    shapes = Silhouettes.from_masks(random.random((4, 12, 15)) < 0.5)
    partners, first_rows = random.integers(0, 4, 4), random.integers(0, 10, 4)
    for frame, change in enumerate(mask_changes(shapes.runs, shapes.starts, partners, first_rows)):
        one, other = (
            draw_runs(shapes.frame(index), (15, 12))[first_rows[frame] :] for index in (frame, partners[frame])
        )
        assert np.isclose(change, (one ^ other).sum() / (one | other).sum())
