"""`gaitprint models`."""

from pathlib import Path
from typing import Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, session


def register(app: typer.Typer) -> None:
    group = typer.Typer(rich_markup_mode=None)
    group.callback(invoke_without_command=True)(models)
    group.command()(fetch)
    group.command()(add)
    app.add_typer(group, name="models")


def models(context: typer.Context, as_json: options.Json = False) -> None:
    """Show or install the model that finds people.

    With no command, it says where the model is. Without the model, only footage from a fixed camera can be read.
    """
    from gaitprint.formats.models import find_model

    if not context.invoked_subcommand:
        with session():
            _show(find_model(), as_json)


def fetch(
    address: Annotated[str | None, typer.Option("--from", metavar="URL", help="A mirror of the same file.")] = None,
    as_json: options.Json = False,
) -> None:
    """Download the person model (6 MB).

    It comes from Google's model store, and its SHA-256 is checked.
    """
    from gaitprint.formats.models import ADDRESS, fetch_model

    with session():
        _show(fetch_model(address or ADDRESS), as_json)


def add(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="pose_landmark_full.tflite, Google's wheel, or a folder with either.")
    ],
    as_json: options.Json = False,
) -> None:
    """Install the person model from a file.

    This needs no connection.
    """
    from gaitprint.formats.models import add_model

    with session():
        _show(add_model(path), as_json)


def _show(found: Path | None, as_json: bool) -> None:
    from gaitprint.formats.models import FILE_NAME, SHA256, model_path

    if as_json:
        print_json({"model": FILE_NAME, "installed": bool(found), "path": str(model_path()), "sha256": SHA256})
    elif found:
        print(f"The person model is at {found}")
    else:
        print(f"The person model is not at {model_path()}. Get it with `gaitprint models fetch` or `models add PATH`.")
