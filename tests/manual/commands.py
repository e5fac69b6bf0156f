"""The manual's page of commands, which Typer makes from `--help`. `python -m tests.manual.commands` rewrites it."""

from pathlib import Path

import typer.cli
import typer.main

from gaitprint.cli.app import app

PAGE = Path(__file__).parents[2] / "docs/commands.md"


def commands(group=None, path=()):
    """Each command that can be run, by its words."""
    found = {}
    for name, command in (group or typer.main.get_command(app)).commands.items():
        words = (*path, name)
        found |= commands(command, words) if hasattr(command, "commands") else {" ".join(words): command}
    return found


def command_page():
    group = typer.main.get_command(app)
    page = typer.cli.get_docs_for_click(obj=group, ctx=typer.Context(group), name="gaitprint", title="Commands")
    # In a help text, a backspace marks the lines that are not to be wrapped.
    return page.replace("\b\n", "").strip() + "\n"


if __name__ == "__main__":
    PAGE.write_text(command_page(), encoding="utf-8", newline="\n")
