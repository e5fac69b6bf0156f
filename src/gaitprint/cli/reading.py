"""The options of every command that reads footage, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gaitprint.cli.display import session

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions

Command = Callable[..., None]
Fps = Annotated[
    float | None, typer.Option(metavar="N", help="Frames a second: for folders, or in place of a video's timestamps.")
]
Start = Annotated[float | None, typer.Option(metavar="SECONDS", help="Skip the footage before this time.")]
End = Annotated[float | None, typer.Option(metavar="SECONDS", help="Skip the footage after this time.")]
Segmenter = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="How people are found: auto, person, background, mixture, normalised-colour or a plug-in."
    ),
]
Masks = Annotated[
    Literal["auto", "instances", "parts", "none"],
    typer.Option(
        help="What pixel values mean, if that is in doubt: people (instances), body parts, or a picture (none)."
    ),
]
Background = Annotated[
    Path | None, typer.Option(metavar="PATH", help="A photo or video of the empty scene; with --rig, a folder of them.")
]
Stream = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="In a file with several video streams, the one to use.")
]
Track = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Use only this pass of a person, as `segment` numbers them.")
]
Camera = Annotated[
    str | None,
    typer.Option(metavar="FILE[:NAME]", help="The calibration of the camera that filmed it, made by `calibrate`."),
]
Corrections = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="With --camera: your own key frames and leading foot, in place of those detected."
    ),
]
Rig = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="The calibration of several cameras, for 3D. A WALK is then a folder of their footage."
    ),
]
Dissent = Annotated[
    int, typer.Option(metavar="N", min=0, help="With --rig: how many cameras may miss a part of the body that is kept.")
]


def reads_footage(*, without: str = "") -> Callable[[Command], Command]:
    """Give a command the options of `_read_options`, but for those named in `without`, as its parameter `reading`."""
    shared = {
        name: one for name, one in inspect.signature(_read_options).parameters.items() if name not in without.split()
    }

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**given: Any) -> None:
            with session():
                reading = _read_options(**{name: given.pop(name) for name in shared})
            command(reading=reading, **given)

        own = [one for one in inspect.signature(command).parameters.values() if one.name != "reading"]
        # Typer builds a command from these two.
        parameters = [*own, *shared.values()]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {one.name: one.annotation for one in parameters}
        return with_options

    return decorate


def _read_options(
    *,
    fps: Fps = None,
    start: Start = None,
    end: End = None,
    stream: Stream = None,
    track: Track = None,
    segmenter: Segmenter = "auto",
    masks: Masks = "auto",
    background: Background = None,
    camera: Camera = None,
    corrections: Corrections = None,
    rig: Rig = None,
    dissent: Dissent = 0,
) -> "ReadOptions":
    from gaitprint.core import walk
    from gaitprint.core.reading import ReadOptions
    from gaitprint.formats.cameras import read_camera, read_rig_on_floor
    from gaitprint.formats.corrections import read_corrections

    return ReadOptions(
        fps=fps,
        start_s=start,
        end_s=end,
        stream=stream,
        track=track,
        segmenter=segmenter,
        masks=masks,
        background=background,
        camera=read_camera(camera) if camera else None,
        corrections=read_corrections(corrections) if corrections else walk.Corrections(),
        rig=read_rig_on_floor(rig) if rig else None,
        dissent=dissent,
    )
