"""The `gaitprint` command. Commands import the library only when they run, so that `--help` is instant."""

import gc
import importlib
import io
import logging
import os
import pkgutil
import signal
import sys

import typer

from gaitprint.cli import commands
from gaitprint.cli.display import Messages
from gaitprint.core.processes import ONE_THREAD_EACH

_HELP = """Recognise people by their walk. Gait supports or weakens a hypothesis; it does not prove identity.

Begin with `demo`. Then `enroll` known people, and `identify` or `verify` new footage; or `compare` two clips.

A GALLERY is the file that holds the enrolled people. A WALK is a video, a folder or archive of frames or masks, or,
with --rig, a folder with one of those for each camera.

Results go to standard output, and progress and warnings to standard error. The exit status is 0 when all is done,
1 when some input was unusable (the rest is still processed) and 2 for wrong usage.
"""

app = typer.Typer(
    help=_HELP,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{module.name}").register(app)


def main() -> None:
    os.environ.update(ONE_THREAD_EACH | os.environ)
    # Imports make many objects and no garbage; at Python's usual pace, looking for some takes a tenth of the start.
    gc.set_threshold(100_000)
    # A console that can't show a name must not stop a command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    compiler = logging.getLogger("gaitprint.core.kernel")
    compiler.setLevel(logging.INFO)
    compiler.addHandler(Messages(logging.INFO, "note"))
    try:
        app()
    finally:
        # Python now waits for jobs that are still running. Another Ctrl-C ends that at once, with no traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # Loading Numba makes so many objects that tracing them at the exit outlasts a small match.
        gc.freeze()
