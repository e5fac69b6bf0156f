"""`gaitprint setup`."""

import sys
from typing import Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, session


def register(app: typer.Typer) -> None:
    app.command()(setup)


def setup(
    offline: Annotated[bool, typer.Option("--offline", help="Don't download the person model.")] = False,
    as_json: options.Json = False,
) -> None:
    """Get ready after installing or upgrading.

    It compiles gaitprint's hot loops for this machine, so that the first real command doesn't wait for that. Then it
    downloads the person model (6 MB) from Google's model store, unless that is there already.
    """
    from gaitprint.api.compiling import compile_kernels
    from gaitprint.formats.models import HOW_TO_GET, fetch_model, find_model

    print("Getting ready, which takes up to a minute ...", file=sys.stderr)
    with session():
        compile_kernels()
        model = find_model() if offline else fetch_model()
    if as_json:
        print_json({"compiled": True, "model": model and str(model)})
    else:
        print(
            f"Ready. The person model is at {model}" if model else f"Ready for fixed cameras. For others, {HOW_TO_GET}."
        )
