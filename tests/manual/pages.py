"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def prose(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def blocks(page):
    """The language and text of each."""
    return _BLOCK.findall(page.read_text(encoding="utf-8"))


def gaitprint_commands(script):
    """The arguments of each `gaitprint` line."""
    lines = (
        shlex.split(line, comments=True) for line in script.replace("\\\n", " ").splitlines() if "gaitprint " in line
    )
    return [words[words.index("gaitprint") + 1 :] for words in lines if "gaitprint" in words]
