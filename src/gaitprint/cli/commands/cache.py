"""`gaitprint cache`."""

from typing import Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, session


def register(app: typer.Typer) -> None:
    app.command()(cache)


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Erase it all.")] = False, as_json: options.Json = False
) -> None:
    """Show or erase the cache of evaluations.

    It holds the silhouettes, hulls and signatures that `evaluate` and `study` have measured, which are biometric data.
    """
    from gaitprint.evaluation.cache_folder import cache_usage, clear_cache

    with session():
        usage = clear_cache() if clear else cache_usage()
        if as_json:
            counts = {"entries": usage.entries, "bytes": usage.size_bytes, "cleared": clear}
            print_json({"folder": str(usage.folder), **counts})
        else:
            state = "Erased" if clear else "Keeping"
            print(f"{state} {usage.entries:,} entries ({usage.size_bytes / 1e6:,.1f} MB) in {usage.folder}")
