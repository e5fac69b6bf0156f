"""Where the cache of evaluations lies, and erasing it. `forget` imports this, so it imports nothing slow."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

GENERATIONS = "gaitprint-" + "[0-9a-f]" * 16


@dataclass(frozen=True)
class CacheUsage:
    """How much the cache of evaluations held.

    Attributes
    ----------
    folder : Path
        Where it is: in ``$GAITPRINT_CACHE``, or else in your user cache folder.
    entries : int
        The number of its entries.
    size_bytes : int
        Their size.
    """

    folder: Path
    entries: int
    size_bytes: int


def cache_folder() -> Path:
    return Path(os.environ.get("GAITPRINT_CACHE") or platformdirs.user_cache_path("gaitprint", appauthor=False))


def cache_usage() -> CacheUsage:
    """Where the silhouettes, hulls and signatures of evaluated data sets are kept, and how much room they take."""
    sizes = [path.stat().st_size for path in cache_folder().glob(f"{GENERATIONS}/*")]
    return CacheUsage(cache_folder(), len(sizes), sum(sizes))


def clear_cache() -> CacheUsage:
    """Erase the silhouettes, hulls and signatures that `evaluate` and `study` have kept.

    Those of every release go, and nothing else in the folder does.

    Returns
    -------
    CacheUsage
        What was erased.
    """
    usage = cache_usage()
    # The folders stay, as an evaluation may be writing to one.
    for path in usage.folder.glob(f"{GENERATIONS}/*"):
        path.unlink(missing_ok=True)
    return usage
