from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, print_table, session
from gaitprint.cli.reading import reads_footage
from gaitprint.cli.sizes import parse_size

if TYPE_CHECKING:
    from gaitprint.api.calibrate import Calibrated
    from gaitprint.core.camera import Camera
    from gaitprint.core.reading import ReadOptions

Axis = Literal["z", "-z", "y", "-y", "x", "-x"]
Out = Annotated[Path, typer.Option(metavar="FILE", help="The camera file to write (TOML).")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the --out file if it exists.")]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="The size of the calibrated pictures, in pixels.")]
Unit = Annotated[
    str | None,
    typer.Option("--unit", metavar="UNIT", help="The source's unit: m, cm, mm, in, ft, or its length in metres."),
]
PointsUp = Annotated[Axis, typer.Option(help="The points' axis that is up.")]
Lenses = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Keep this camera file's lenses, and find only where the cameras stand."),
]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Make, convert and check camera files.", no_args_is_help=True, rich_markup_mode=None)
    for command in (walker, board, points, convert, check):
        group.command()(command)
    app.add_typer(group, name="calibrate")


@reads_footage(without="track camera corrections rig dissent")
def walker(
    walks: Annotated[list[Path], typer.Argument(metavar="WALK", help="One camera's footage, or folders of a rig's.")],
    out: Out,
    reading: "ReadOptions",
    height: Annotated[
        float | None, typer.Option(metavar="METRES", help="The walker's height in their shoes, which sets the scale.")
    ] = None,
    lenses: Lenses = None,
    rig: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep this file's lenses and poses; find only the floor.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Calibrate from a walker, with no board.

    The person must walk upright on a level floor. Without --height the scale is a guess, so stature is neither measured
    nor compared.
    """
    from gaitprint.api.calibrate_walker import calibrate_from_walker

    with session():
        results = calibrate_from_walker(
            walks, out, height_m=height, lenses=lenses, rig=rig, options=reading, overwrite=overwrite
        )
    records = [
        _facts(one.camera) | {key: value for key, value in vars(one).items() if key != "camera"} for one in results
    ]
    if as_json:
        for record, one in zip(records, results, strict=True):
            print_json(record | {"to_scale": one.camera.to_scale})
    else:
        _tabulate(records)


def board(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE", help="Photos, videos, or folders of them.")],
    out: Out,
    corners: Annotated[
        str, typer.Option(metavar="COLUMNSxROWS", help="The inner corners, where four squares meet.")
    ] = "9x6",
    square: Annotated[
        float | None, typer.Option(metavar="METRES", help="The side of a square; needed with --poses.")
    ] = None,
    charuco: Annotated[
        str | None,
        typer.Option(metavar="DICTIONARY", help="For a ChArUco board: its markers' dictionary, such as 4x4_50."),
    ] = None,
    marker: Annotated[
        float | None, typer.Option(metavar="METRES", help="The side of a marker; by default 3/4 of a square.")
    ] = None,
    poses: Annotated[
        bool, typer.Option("--poses", help="Find where the cameras stand too. The board must start flat on the floor.")
    ] = False,
    lenses: Lenses = None,
    fisheye: Annotated[bool, typer.Option("--fisheye", help="Fit the model for very wide lenses.")] = False,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Calibrate from a chessboard or ChArUco board.

    It finds each camera's lens, and with --poses also where each camera stands.
    """
    from gaitprint.api.calibrate import calibrate_from_board
    from gaitprint.geometry.calibration.boards import Board

    if square is None and (poses or marker):
        raise typer.BadParameter("it is needed with --poses or --marker", param_hint="--square")
    with session():
        # A lens is the same whatever the board's scale.
        pattern = Board(parse_size(corners), 0.1 if square is None else square, charuco, marker)
        results = calibrate_from_board(
            sources, out, pattern, poses=poses, lenses=lenses, fisheye=fisheye, overwrite=overwrite
        )
    _show(results, as_json)


def points(
    table: Annotated[
        Path,
        typer.Argument(
            metavar="POINTS.csv", help="Columns u, v (the pixel) and x, y (on the floor); optionally z and camera."
        ),
    ],
    out: Out,
    size: Size = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A photo or video from the camera, which gives the size.")
    ] = None,
    lenses: Lenses = None,
    unit: Unit = None,
    up: PointsUp = "z",
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Calibrate from points of known position.

    Each camera needs four points or more; from six on, a mis-clicked one is left out. Give the pictures' size with
    --size, --picture or --lenses.
    """
    from gaitprint.api.calibrate import calibrate_from_points

    with session():
        results = calibrate_from_points(
            table,
            out,
            size=parse_size(size) if size else None,
            picture=picture,
            lenses=lenses,
            unit=unit,
            up=up,
            overwrite=overwrite,
        )
    _show(results, as_json)


def convert(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE", help="Calibration files, or folders of them.")],
    out: Out,
    size: Size = None,
    unit: Unit = None,
    up: Annotated[Axis | None, typer.Option(help="The source's axis that is up.")] = None,
    camera_to_world: Annotated[
        bool | None,
        typer.Option(
            "--camera-to-world/--world-to-camera",
            help="Which way the source's poses map, if not as its format defines.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Convert another program's calibration.

    It reads OpenCV, Anipose, Pose2Sim, Caliscope, FreeMoCap, EasyMocap, OpenPose, Kalibr, COLMAP text, Qualisys, Tsai
    and Middlebury files, and 3x4 matrices. Unit and up axis are inferred where the cameras' places leave no doubt.
    """
    from gaitprint.api.calibrate import convert_calibration

    with session():
        results = convert_calibration(
            sources,
            out,
            unit=unit,
            up=up,
            camera_to_world=camera_to_world,
            size=parse_size(size) if size else None,
            overwrite=overwrite,
        )
    _show(results, as_json)


def check(
    rig: Annotated[Path, typer.Argument(metavar="FILE", help="A camera file.")],
    points: Annotated[Path | None, typer.Option(metavar="POINTS.csv", help="Measure errors on known points.")] = None,
    unit: Unit = None,
    up: PointsUp = "z",
    walk: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Measure errors on the rig's footage of a walk.")
    ] = None,
    views: Annotated[Path | None, typer.Option(metavar="DIR", help="A picture from each camera to draw on.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write floor grids and a map of the coverage.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show a camera file's errors and coverage.

    It gives the area of floor on which each camera sees a whole person. Errors are measured on --points or on a --walk.
    """
    from gaitprint.api.check_calibration import check_calibration

    with session():
        result = check_calibration(rig, points=points, unit=unit, up=up, walk=walk, views=views, out=out)
    cameras = [
        _facts(one.camera)
        | {"area_m2": one.area_m2, "point_error_px": one.point_error_px, "walk_error_px": one.walk_error_px}
        for one in result.cameras
    ]
    if as_json:
        areas = {"usable_area_m2": result.usable_area_m2, "common_area_m2": result.common_area_m2}
        print_json({"cameras": cameras, **areas, "pictures": list(map(str, result.pictures))})
    else:
        _tabulate(cameras)
        print(f"Usable floor: {result.usable_area_m2:.1f} square metres; seen by all: {result.common_area_m2:.1f}")


def _facts(camera: "Camera") -> dict[str, object]:
    position = camera.centre_m.tolist() if camera.has_pose else None
    return {"camera": camera.name, "size": camera.size, "focal_px": float(camera.matrix[0, 0]), "position_m": position}


def _show(results: "list[Calibrated]", as_json: bool) -> None:
    records = [
        _facts(one.camera)
        | {"error_px": one.error_px, "observations": one.observations, "lines_left_out": one.lines_left_out}
        for one in results
    ]
    if as_json:
        for record, one in zip(records, results, strict=True):
            print_json(record | {"floor": one.camera.has_pose and one.camera.floor})
    else:
        _tabulate(records)


def _tabulate(records: list[dict[str, object]]) -> None:
    columns = [column for column in records[0] if any(record[column] for record in records)]
    print_table(
        [c.replace("_", " ") for c in columns],
        ([_cell(record[c], "x" if c == "size" else ", ") for c in columns] for record in records),
    )


def _cell(value: object, between: str) -> str:
    if isinstance(value, list | tuple):
        return between.join(_cell(part, between) for part in value)
    return f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)
