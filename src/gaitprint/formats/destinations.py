"""Places to write results, which never replace a user's files unasked."""

import errno
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gaitprint.core.errors import InputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_WINDOWS_DEVICE = re.compile(r"(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *(\.|\Z)", re.IGNORECASE)


def new_file(path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Check, before the work starts, that a file may be written, and make its folder."""
    path = Path(path)
    if path.is_dir():
        raise InputError(path, "this is a folder", "name a file")
    if path.exists() and not overwrite:
        raise InputError(path, "this file already exists", "choose another name, or give --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def new_folder(path: str | os.PathLike[str]) -> Path:
    """Make a folder, or accept an empty one."""
    path = Path(path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(path, "this already exists and is not an empty folder", "choose another name")
    path.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def writing(path: str | os.PathLike[str], *, private: bool = False) -> Iterator[Path]:
    """Give a path to write to, with the same suffix, which takes the place of `path` only once it is whole.

    Parameters
    ----------
    private : bool
        Whether only its owner may read the file.

    Raises
    ------
    OSError
        Naming `path`, as the system's own error for a full disk names no file. It is no InputError, which would count
        against the walk in hand.
    """
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".gaitprint-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        if target.exists() and not target.is_file():
            # A device or a pipe is written to, never replaced.
            yield Path(path)
            return
        partial.touch(0o600 if private else 0o666, exist_ok=False)
        yield partial
        partial.replace(target)
    except OSError as error:
        if error.filename and not str(error.filename).endswith((partial.name, Path(path).name)):
            # The fault is in something that was being read.
            raise
        remedy = "free some space, or write to another disk" if error.errno in NO_ROOM else "give another path"
        message = f"this can't be written ({error.strerror or error}); {remedy}"
        raise OSError(error.errno, message, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def file_name(text: str) -> str:
    """Text as a file's name on any system, with no way out of its folder."""
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.|[. ]\Z', "_", text)
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name
