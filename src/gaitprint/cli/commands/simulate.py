"""`gaitprint simulate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, session
from gaitprint.cli.sizes import parse_size


def register(app: typer.Typer) -> None:
    app.command()(simulate)


def simulate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the set.")],
    layout: Annotated[
        Literal["side", "tunnel"] | None,
        typer.Option(help="One side view (the default), or a tunnel of 12 cameras with 3 more for probes."),
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The size of the layout's pictures.")] = None,
    rig: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own rig, in place of a layout.")] = None,
    camera: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own cameras, each filming alone.")] = None,
    people: Annotated[int, typer.Option(metavar="N", help="How many people walk.")] = 10,
    gallery_walks: Annotated[int, typer.Option(metavar="N", help="Straight walks by each person, to enrol.")] = 2,
    probe_walks: Annotated[
        int, typer.Option(metavar="N", help="Walks to test with, for each person, condition and day.")
    ] = 1,
    condition: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="How probes walk: straight (the default), veer, turn, slow, fast, bag or limp. Repeatable.",
        ),
    ] = None,
    days: Annotated[int, typer.Option(metavar="N", help="Each day brings other clothes and a change of style.")] = 1,
    masks: Annotated[bool, typer.Option("--masks", help="Write exact masks in place of colour video.")] = False,
    shadow: Annotated[bool, typer.Option("--shadow", help="Cast a shadow on the floor.")] = False,
    fps: Annotated[float, typer.Option(metavar="N", help="Frames a second.")] = 25.0,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives other people.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Make a data set of simulated walkers.

    Use it to try a method or to plan a rig. It writes videos, a walks.csv and the cameras' files.
    """
    from gaitprint.api.simulate import simulate
    from gaitprint.formats.cameras import read_rig
    from gaitprint.simulation.sets import SetPlan, Stage

    if (rig or camera) and (layout or size):
        raise typer.BadParameter("your own cameras take the place of --layout and --size")
    conditions: Any = tuple(dict.fromkeys(condition or ["straight"]))
    with session():
        plan = SetPlan(people, gallery_walks, probe_walks, conditions, days, seed)
        if rig or camera:
            stage = Stage.around(read_rig(rig) if rig else (), read_rig(camera) if camera else ())
        else:
            build = Stage.tunnel if layout == "tunnel" else Stage.side
            stage = build(parse_size(size)) if size else build()
        written = simulate(out, plan, stage, masks=masks, shadow=shadow, fps=fps)
    if as_json:
        print_json({key: str(value) if isinstance(value, Path) else value for key, value in asdict(written).items()})
    else:
        print(f"{written.manifest}: {written.gallery_walks} gallery walks and {written.probes} probes, all simulated")
