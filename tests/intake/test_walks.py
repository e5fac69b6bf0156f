from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitprint.core.errors import InputError
from gaitprint.core.reading import ReadOptions
from gaitprint.core.runs import Silhouettes
from gaitprint.core.walk import Corrections
from gaitprint.formats.video_writer import write_video
from gaitprint.intake.walks import read_walks, stream_walks, walks_in
from gaitprint.simulation import side_camera
from tests.segmentation.planted import FPS, SIZE, Clip, empty, filmed, moved, walker


def drawn(walk):
    return np.array([walk.silhouettes.mask(index, walk.frame_size) for index in range(len(walk))])


def likeness(walk, masks):
    truth = masks[np.round(walk.times * FPS).astype(int)]
    return (drawn(walk) & truth).sum() / (drawn(walk) | truth).sum()


def as_jpeg(picture):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 50])[1], cv2.IMREAD_GRAYSCALE)


STYLES = {
    "0 and 1": lambda mask: mask,
    "0 and 255": lambda mask: mask * 255,
    "inverted": lambda mask: 255 - mask * 255,
    "inverted 0 and 1": lambda mask: 1 - mask,
    "palette": lambda mask: np.array([[68, 1, 84], [253, 231, 37]], np.uint8)[mask],
    "dark palette": lambda mask: np.array([[0, 0, 0], [0, 0, 128]], np.uint8)[mask],
    "JPEG": lambda mask: as_jpeg(mask * 255),
    "inverted JPEG": lambda mask: as_jpeg(255 - mask * 255),
}


@pytest.mark.parametrize("style", STYLES)
def test_masks_in_any_style_are_the_clean_ones(style):
    (walk,) = walks_in(Clip(map(STYLES[style], np.concatenate([empty(30), walker()]))))
    assert np.array_equal(drawn(walk), walker())
    assert walk.times[0] == 30 / FPS


def test_a_lossy_video_of_masks_is_masks(tmp_path):
    write_video(tmp_path / "masks.mp4", walker() * 255, FPS)
    (walk,) = read_walks(tmp_path / "masks.mp4")
    assert likeness(walk, walker()) > 0.999


def test_a_scene_of_two_flat_tones_is_not_masks():
    background = np.full((*SIZE[::-1], 3), 200, "f4")
    background[170:] = 110
    masks = np.concatenate([empty(10), walker()])
    (walk,) = walks_in(Clip(filmed(masks, background=background, clothes=(30, 30, 30), noise=0, grey=True)))
    assert likeness(walk, masks) > 0.9


@pytest.mark.parametrize("size", [None, (64, 64)])
def test_tight_crops_are_not_clipped(size):
    shapes = Silhouettes.from_masks(walker())
    crops = [shapes.crop(index) * 255 for index in range(len(shapes))]
    if size:
        padded = (np.pad(crop, [(0, 0), ((len(crop) - crop.shape[1]) // 2,) * 2]) for crop in crops)
        crops = [cv2.resize(crop, size, interpolation=cv2.INTER_CUBIC) for crop in padded]
    (walk,) = walks_in(Clip(crops, fps=None))
    assert (len(walk), walk.timed) == (len(crops), False)
    assert walk.silhouettes.cell_counts.tolist() == [(crop > 127).sum() for crop in crops]


def test_pieces_stay_together_and_far_specks_go():
    masks, top = walker().copy(), Silhouettes.from_masks(walker()).boxes[0, 1]
    masks[:, top + 20 : top + 28] = masks[:, top + 55 : top + 58] = 0
    dirty, random = masks.copy(), np.random.default_rng(0)
    for mask in dirty:
        mask[2 : random.integers(20, 35), 30 : random.integers(36, 44)] = mask[-4, random.integers(0, 320, 9)] = 1
    (walk,) = walks_in(Clip(dirty))
    assert likeness(walk, masks) > 0.999


@pytest.mark.parametrize("heading_deg", [0, 45, 90, 180, 270])
@pytest.mark.parametrize("step", [1, 2, 4])
def test_a_walk_from_any_view_and_at_any_usual_rate_is_one_pass(heading_deg, step):
    masks = walker(heading_deg=heading_deg)[::step]
    (walk,) = walks_in(Clip(masks, FPS / step))
    assert len(walk) == len(masks)


def test_one_gait_cycle_is_enough():
    assert len(walks_in(Clip(walker()[:26]))[0]) == 26


def test_frames_at_the_edge_are_left_out():
    masks = np.array([moved(mask, -80) for mask in walker()])
    (walk,) = walks_in(Clip(masks))
    assert walk.silhouettes.boxes[:, 0].min() > 0
    assert walk.frames_left_out["clipped"] > 5
    assert likeness(walk, masks) == 1


def test_repeated_frames_are_left_out():
    (walk,) = walks_in(Clip(np.repeat(walker()[::2], 2, axis=0)))
    assert np.allclose(np.diff(walk.times), 2 / FPS)
    assert walk.frames_left_out == {"repeated": len(walk)}


@pytest.mark.parametrize(("heading_deg", "pause"), [(0, 0), (0, 50), (90, 0)])
def test_turning_back_starts_a_new_pass(heading_deg, pause):
    there = walker(heading_deg=heading_deg)
    first, second = walks_in(Clip([*there, *[there[-1]] * pause, *there[::-1]]))
    assert abs(len(first) - len(there)) < 12
    assert abs(len(second) - len(there)) < 12


@pytest.mark.parametrize("colour", [False, True])
def test_two_people_who_cross_keep_their_tracks(colour):
    count = min(len(walker()), len(walker(2, heading_deg=180)))
    one, other = walker()[:count], np.concatenate([empty(3), walker(2, heading_deg=180)])[:count]
    first, second = walks_in(Clip(filmed(one | other) if colour else one | other))
    for track, walk, masks in ((1, first, one), (2, second, other)):
        assert walk.origin.track == track
        assert likeness(walk, masks) > (0.88 if colour else 0.99)
        assert walk.frames_left_out["merged"] > 3
        assert walk.times[-1] == (count - 1) / FPS


def test_passes_are_given_as_they_end():
    clip, taken = Clip([*walker(), *empty(25), *walker(2)]), []
    frames = clip.frames()
    clip.frames = lambda: (taken.append(frame) or frame for frame in frames)
    assert [len(taken) < clip.frame_count for _ in stream_walks(clip, ReadOptions())] == [True, False]


def test_options_pick_a_track_and_reach_the_walk():
    clip, corrections = Clip([*walker(), *empty(25), *walker(2)]), Corrections((1.0,), True)
    (walk,) = walks_in(clip, ReadOptions(track=2, camera=side_camera((640, 480)), corrections=corrections))
    assert np.array_equal(drawn(walk), walker(2))
    assert (walk.origin.track, walk.camera.size, walk.corrections) == (2, SIZE, corrections)
    with pytest.raises(InputError, match="no track 3"):
        walks_in(clip, ReadOptions(track=3))


def car():
    masks = empty(60)
    for index, mask in enumerate(masks):
        mask[130:180, 5 + 3 * index : 125 + 3 * index] = mask[105:130, 35 + 3 * index : 95 + 3 * index] = 1
    return masks


def standing():
    return np.concatenate([empty(80), [moved(walker()[12], index // 20 % 2) for index in range(60)]])


REFUSALS = {
    "no one walks through this clip": lambda: (empty(30), FPS),
    "standing": lambda: (standing(), FPS),
    "too short": lambda: (np.concatenate([empty(10), walker()[:7]]), FPS),
    "a car or a dog": lambda: (car(), FPS),
    r"2\.5 frames/s": lambda: (walker()[::10], FPS / 10),
    "outside the frame": lambda: (walker()[:, :150], FPS),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_masks_of_no_walk_say_what_they_show(cause):
    with pytest.raises(InputError, match=cause):
        walks_in(Clip(*REFUSALS[cause]()))


@pytest.mark.parametrize("cause", list(REFUSALS)[:5])
def test_video_of_no_walk_says_what_it_shows(cause):
    masks, fps = REFUSALS[cause]()
    with pytest.raises(InputError, match=cause):
        walks_in(Clip(filmed(masks), fps))


def test_a_treadmill_is_a_walk_and_fidgeting_is_not():
    centred = [moved(mask, round(160 - np.nonzero(mask)[1].mean())) for mask in walker()]
    assert len(walks_in(Clip(centred))[0]) == len(centred)
    sways = np.random.default_rng(0).integers(-2, 3, 75)
    with pytest.raises(InputError, match="standing"):
        walks_in(Clip(moved(walker()[12], sway) for sway in sways))


def test_a_bend_that_swings_back_across_the_picture_is_one_pass():
    masks = walker(heading_deg=90)
    assert len(walks_in(Clip(map(moved, masks, 125 * np.sin(np.linspace(0, np.pi, len(masks))))))) == 1


def test_frames_beyond_the_lens_model_are_left_out():
    # At this distortion no ray reaches further than 0.703 focal lengths from the centre.
    def camera(focal_px):
        matrix = np.array([[focal_px, 0, 159.5], [0, focal_px, 119.5], [0, 0, 1]])
        return ReadOptions(camera=replace(side_camera(), matrix=matrix, distortions=np.array([-0.3, 0, 0, 0])))

    (walk,) = walks_in(Clip(walker()), camera(160))
    assert np.hypot(*np.abs(walk.silhouettes.boxes - (160, 120) * 2).reshape(-1, 2, 2).max(axis=1).T).max() < 114
    assert walk.frames_left_out["distorted"] == len(walker()) - len(walk) > 5
    with pytest.raises(InputError, match="lens model"):
        walks_in(Clip(walker()), camera(80))


def test_a_shadow_left_at_the_edge_is_not_the_walker():
    leaving = [moved(mask, 60) for mask in walker()]
    whole = [mask for mask in leaving if not mask[:, -1].any()]
    lingering = [moved(whole[-1], 12 + index % 2 * 2) for index in range(12)]
    (walk,) = walks_in(Clip([*whole, *lingering, whole[-2]]))
    assert (len(walk), walk.frames_left_out) == (len(whole), {"clipped": 12, "isolated": 1})


def test_a_stray_frame_long_before_a_pass_is_no_part_of_it(tmp_path):
    for number, mask in zip([0, *range(FPS, 999)], walker(), strict=False):
        cv2.imwrite(str(tmp_path / f"{number}.png"), mask * 255)
    (walk,) = read_walks(tmp_path, ReadOptions(fps=FPS))
    assert (walk.times[0], walk.frames_left_out) == (1, {"isolated": 1})
