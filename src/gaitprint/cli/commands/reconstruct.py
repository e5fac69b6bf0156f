"""`gaitprint reconstruct`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, session
from gaitprint.cli.reading import reads_footage

if TYPE_CHECKING:
    from gaitprint.core.reading import ReadOptions


def register(app: typer.Typer) -> None:
    app.command()(reconstruct)


@reads_footage(without="camera corrections track rig")
def reconstruct(
    walk: Annotated[str, typer.Argument(metavar="WALK", help="A folder with footage, or a still, from each camera.")],
    rig: Annotated[Path, typer.Option(metavar="FILE", help="The rig's cameras.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    mesh_format: Annotated[Literal["glb", "ply"], typer.Option("--format", help="The meshes' file format.")] = "glb",
    voxel: Annotated[
        float, typer.Option(metavar="METRES", help="The edge of a voxel; smaller is finer and slower.")
    ] = 0.01,
    any_object: Annotated[bool, typer.Option("--object", help="Carve any object, not a person on the floor.")] = False,
    as_json: options.Json = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Turn a rig's footage into 3D meshes.

    It writes a mesh for each frame, and a video that turns round them. It needs the `mesh` extra.
    """
    from gaitprint.api.reconstruct import reconstruct
    from gaitprint.formats.cameras import read_rig

    with session():
        reading = replace(reading, rig=read_rig(rig), voxel_m=voxel)
        made = reconstruct(walk, out, reading, mesh_format=mesh_format, person=not any_object)
        if as_json:
            print_json(
                {
                    "walk": walk,
                    "cameras": [camera.name for camera in made.walk.rig],
                    "cameras_left_out": dict(made.walk.cameras_left_out),
                    "time_unit": "s" if made.walk.timed else "frame",
                    "times": made.walk.times.tolist(),
                    "meshes": [str(path) for path in made.meshes],
                    "video": str(made.video),
                }
            )
        else:
            print(f"Wrote {len(made.meshes)} mesh(es) from {len(made.walk.rig)} cameras, and {made.video}")
