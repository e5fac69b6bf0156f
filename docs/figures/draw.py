"""Draws the manual's pictures from simulated walkers, with gaitprint's own code: `python docs/figures/draw.py`."""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Ellipse

import gaitprint
from gaitprint import simulation as sim
from gaitprint.core.runs import Hulls
from gaitprint.features.ellipses import REGIONS as ELLIPSES
from gaitprint.features.ellipses import ellipse_series, fit_ellipses
from gaitprint.geometry.carving import Carver
from gaitprint.geometry.projection import project_hulls
from gaitprint.motion.network import REGIONS
from gaitprint.motion.registration import register_frames
from gaitprint.motion.stride_pictures import stride_pictures
from gaitprint.recognition.ratio import densities
from gaitprint.reports.plotting import COLOURS

BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], COLOURS[-1]
PEOPLE, WALKER = 21, 7


def panels(widths, height_in=2.6):
    return plt.subplots(1, len(widths), figsize=(8, height_in), width_ratios=widths, layout="constrained")[1]


def show(axes, picture, title, **options):
    axes.imshow(picture, **{"cmap": "gray_r", "interpolation": "nearest"} | options)
    axes.set_title(title)
    axes.axis("off")


def frame_to(axes, middle):
    axes.set(xlim=middle[0] + np.array([-65, 65]), ylim=middle[1] + np.array([120, -110]))


def gait_cycle(_):
    walk, camera, axes = sim.perform(WALKER), sim.side_camera((640, 480)), panels([1] * 9, 2.1)
    times = np.linspace(*walk.mid_stance_times_s[[2, 4]], len(axes))
    masks, titles = sim.silhouettes(walk, camera, times), ["mid-stance", "", "feet apart", ""]
    for frame, one in enumerate(axes):
        show(one, masks.mask(frame, camera.size), titles[frame % 4])
        frame_to(one, camera.project([*walk.floor_m(times[frame]), 0.9]))
    for first in (0, 4):
        ends = {"xycoords": axes[first].transAxes, "textcoords": axes[first + 4].transAxes}
        axes[first].annotate("", (0.5, -0.08), (0.5, -0.08), arrowprops={"arrowstyle": "<->"}, **ends)
        axes[first + 2].text(0.5, -0.2, "one step", ha="center", transform=axes[first + 2].transAxes)


def stages(_):
    walk, camera, axes = sim.side_walk(WALKER), sim.side_camera(), panels([5, 5, 3, 3, 3], 2.2)
    frame = len(walk) // 2
    (picture,) = sim.colour_frames(sim.perform(WALKER), camera, walk.times[[frame]], noise=0)
    show(axes[0], picture, "a frame of video")
    show(axes[1], walk.silhouettes.mask(frame, camera.size), "its silhouette")
    for one in axes[:2]:
        one.set(xlim=(90, 230), ylim=(200, 60))
    mean, *waves = stride_pictures(register_frames(walk))
    show(axes[2], mean, "mean shape,\nover all frames")
    show(axes[3], waves[2], "motion, once\nin each step", cmap="RdBu", vmin=-0.6, vmax=0.6)
    show(axes[4], waves[6], "motion, twice\nin each step", cmap="RdBu", vmin=-0.6, vmax=0.6)


def bands(gallery):
    clip = sim.filmed_walk(sim.perform(WALKER, 5, bag=True), sim.side_camera(), fps=25)
    (result,), axes = gaitprint.identify(gallery, clip), panels([1, 1, 2], 3)
    for one, walk, title in (axes[0], sim.side_walk(WALKER), "enrolled"), (axes[1], clip, "the clip, with a rucksack"):
        show(one, stride_pictures(register_frames(walk))[0], title, extent=(0, 6, len(REGIONS) - 0.5, -0.5))
        one.hlines(np.arange(len(REGIONS) - 1) + 0.5, 0, 6, ORANGE, lw=0.8)
    assert result.candidates[0].name == f"p{WALKER:02}"
    axes[2].barh(list(result.support.regions), list(result.support.regions.values()), color=BLUE)
    axes[2].set(title="support for the enrolled person", ylim=(len(REGIONS) - 0.5, -0.5))


def ellipses(_):
    walk, axes = sim.filmed_walk(sim.perform(WALKER), sim.side_camera((640, 480))), panels([1, 1, 2.6], 3)
    fitted, series = fit_ellipses(walk.silhouettes, 1), ellipse_series(walk.silhouettes, 1)
    widths = np.diff(walk.silhouettes.boxes[40:60, ::2])[:, 0]
    for one, frame, title in (
        (axes[0], 40 + widths.argmax(), "feet apart"),
        (axes[1], 40 + widths.argmin(), "mid-stance"),
    ):
        show(one, walk.silhouettes.mask(frame, walk.frame_size), title, vmax=5)
        frame_to(one, fitted.centroids[frame])
        for region, (major, minor) in enumerate(4 * np.sqrt(fitted.variances[frame])):
            shape = {"angle": np.degrees(fitted.tilts[frame, region]), "color": COLOURS[region], "fill": False}
            one.add_patch(Ellipse(fitted.centres[frame, region] - 0.5, minor, major, lw=1.5, **shape))
    for region in (0, 3, 4, 5, 6):
        axes[2].plot(walk.times, np.degrees(series[:, 4 * region + 3]), color=COLOURS[region], label=ELLIPSES[region])
    axes[2].set(xlim=(1, 3), xlabel="seconds", ylabel="forward lean, degrees", title="five of the 29 features")
    axes[2].legend(loc="center left", bbox_to_anchor=(1, 0.5))


def likelihood_ratio(gallery):
    clip = sim.filmed_walk(sim.perform(WALKER, 5, day=3, pace=1.15, route=sim.Route(25)), sim.side_camera(), fps=25)
    result, (left, right) = gaitprint.verify(gallery, f"p{WALKER:02}", clip, method="bands"), panels([2, 3], 2.8)
    others = np.delete(result.comparison.person_scores, WALKER - 1)
    left.plot(others, np.arange(len(others)) % 5, "o", color=GREY, label=f"{len(others)} other people")
    left.plot(result.score, 2, "o", color=BLUE, label=result.name)
    left.set(title="the clip's score for each person", xlabel="score", yticks=[], ylim=(-1, 8))
    left.legend()
    trials = [trial.genuine_score for trial in result.comparison.trials if trial.person != result.name]
    scores = np.linspace(-4, 13, 300)
    same, other = densities(scores, len(others), np.array(trials))
    right.plot(scores, other, color=GREY, label="if another person walks")
    right.plot(scores, same, color=BLUE, label=f"if {result.name} walks")
    right.axvline(result.lead, color=ORANGE, label=f"this clip: {result.lead:.1f}, ratio {10**result.log10_lr:.0f}")
    right.plot([result.lead] * 2, [np.interp(result.lead, scores, one) for one in (same, other)], "o", color=ORANGE)
    right.set(title="how often each value is expected", xlabel="normalised score", ylabel="probability density")
    right.legend()


def hull(_):
    walk, rig = sim.perform(WALKER, route=sim.Route(sim.TUNNEL_HEADING_DEG)), sim.tunnel_rig()
    times, camera, axes = [walk.mid_stance_times_s[3:5].mean()], sim.probe_cameras()[2], panels([1, 1, 1, 2, 1.3], 2.8)
    views, carver = [sim.silhouettes(walk, one, times) for one in rig], Carver(rig, voxel_m=0.01)
    hulls = Hulls.from_runs([carver.carve([view.frame(0) for view in views])], 0.01)
    for one, number in zip(axes, (0, 6, 10), strict=False):
        show(one, views[number].crop(0), f"camera {number + 1}\nof {len(rig)}")
    x, _, z = (voxels := np.array([(x, y, z) for x, y, *span in hulls.runs.tolist() for z in range(*span)])).T
    depths = np.full((z.max() + 1, np.ptp(voxels[:, 1]) + 1), np.nan)
    np.fmax.at(depths, (z, voxels[:, 1] - voxels[:, 1].min()), x)
    show(axes[3], depths[::-1], "the visual hull\n(lighter is nearer)", cmap="copper")
    show(axes[4], project_hulls(hulls, camera).crop(0), "the hull, projected\nthrough a new camera")


if __name__ == "__main__":
    plt.rcParams |= {"font.size": 9, "axes.titlesize": 9, "axes.spines.right": False, "axes.spines.top": False}
    with tempfile.TemporaryDirectory() as folder:
        gallery = Path(folder, "simulated.gallery")
        for person in range(1, PEOPLE + 1):
            for day in (0, 1):
                gaitprint.enroll(gallery, f"p{person:02}", sim.side_walk(person, day=day), confirm=True)
        for draw in gait_cycle, stages, bands, ellipses, likelihood_ratio, hull:
            draw(gallery)
            plt.savefig(Path(__file__).with_name(f"{draw.__name__.replace('_', '-')}.png"), dpi=100)
