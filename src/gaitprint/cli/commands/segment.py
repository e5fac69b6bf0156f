"""`gaitprint segment`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, print_table, session, unusable
from gaitprint.cli.reading import reads_footage
from gaitprint.core.errors import InputError, UsageError

if TYPE_CHECKING:
    from gaitprint.api.segment import SegmentedPass
    from gaitprint.api.segment_dataset import SegmentedWalk
    from gaitprint.core.reading import ReadOptions


def register(app: typer.Typer) -> None:
    app.command()(segment)


@reads_footage(without="camera corrections rig dissent")
def segment(
    video: Annotated[
        str, typer.Argument(metavar="VIDEO", help="A video, a folder or archive of frames, or a data set.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    opengait: Annotated[bool, typer.Option("--opengait", help="For a data set: write OpenGait's .pkl files.")] = False,
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Find the people in a clip, and show them.

    It writes a preview video in which each pass has its track number, for --track, and the masks of each pass.
    """
    from gaitprint.api.segment import segment
    from gaitprint.api.segment_dataset import is_dataset, segment_dataset

    with session():
        try:
            if is_dataset(video):
                raise typer.Exit(_show_dataset(segment_dataset(video, out, reading, opengait=opengait), as_json))
            if opengait:
                raise UsageError(f"--opengait needs a data set, and {video} is one walk; list it in a walks.csv")
            made = segment(video, out, reading)
        except InputError as error:
            unusable(error, as_json, video)
            raise typer.Exit(1) from None
        if as_json:
            for found in made.passes:
                print_json({"walk": video, **_record(found), "preview": str(made.preview)})
        else:
            columns = ["track", "from", "to", "frames", "segmenter", "camera", "direction", "step", "left out", "masks"]
            print_table(columns, map(_row, made.passes), f"Preview: {made.preview}")


def _show_dataset(outcomes: "Iterable[SegmentedWalk | InputError]", as_json: bool) -> int:
    """Returns the exit status."""
    status, rows = 0, []
    for made in outcomes:
        if isinstance(made, InputError):
            unusable(made, as_json)
            status = 1
        elif as_json:
            print_json(asdict(made) | {"paths": [str(path) for path in made.paths]})
        else:
            rows.append([made.walk, made.subject, made.segmenter, made.passes, made.frames, made.paths[0]])
    if rows:
        print_table(["walk", "subject", "segmenter", "passes", "frames", "masks"], rows)
    return status


def _record(found: "SegmentedPass") -> dict[str, object]:
    return {
        "track": found.walk.origin.track,
        "time_unit": "s" if found.walk.timed else "frame",
        "start": float(found.walk.times[0]),
        "end": float(found.walk.times[-1]),
        "frames": len(found.walk),
        "segmenter": found.walk.segmenter,
        "camera_moves": found.walk.camera_moves,
        "direction": "right" if found.direction > 0 else "left",
        "head_on": found.head_on,
        "step_period": found.step_period,
        "frames_left_out": dict(found.walk.frames_left_out),
        "masks": str(found.masks),
        "mask_video": found.mask_video and str(found.mask_video),
    }


def _row(found: "SegmentedPass") -> list[object]:
    walk = found.walk
    moment, length = ("{:.2f} s", "{:.2f} s") if walk.timed else ("{:.0f}", "{:.1f} frames")
    return [
        walk.origin.track,
        *map(moment.format, walk.times[[0, -1]]),
        len(walk),
        walk.segmenter,
        "moves" if walk.camera_moves else "still",
        (("away", "towards") if found.head_on else ("left", "right"))[found.direction > 0],
        "unclear" if found.step_period is None else length.format(found.step_period),
        ", ".join(f"{count} {cause}" for cause, count in walk.frames_left_out.items()),
        found.mask_video or found.masks,
    ]
