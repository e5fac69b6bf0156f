"""The person model's file: where it is kept, and the ways to get it. It is Google's, under the Apache licence 2.0."""

import hashlib
import os
import tempfile
import zipfile
from functools import lru_cache
from pathlib import Path

import platformdirs

from gaitprint.core.errors import InputError

FILE_NAME = "pose_landmark_full.tflite"
SHA256 = "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
ADDRESS = f"https://storage.googleapis.com/mediapipe-assets/{FILE_NAME}?generation=1661875894245786"
HOW_TO_GET = "get the person model with `gaitprint models fetch` (offline: `models add FILE`)"
_SIZE_BYTES = 6_440_512
_PLACE_IN_WHEEL = f"mediapipe/modules/pose_landmark/{FILE_NAME}"
_WHEEL = "mediapipe-0.10.14*.whl"
_OFFLINE = f"give {FILE_NAME}, or Google's wheel mediapipe 0.10.14, to `gaitprint models add`"
_PATIENCE_S = 30


def model_path() -> Path:
    """Where the person model is looked for: in the folder that GAITPRINT_MODELS names, or else in the user's own."""
    folder = os.environ.get("GAITPRINT_MODELS") or platformdirs.user_data_path("gaitprint", appauthor=False) / "models"
    return Path(folder).expanduser() / FILE_NAME


def find_model() -> Path | None:
    """Find the model that the segmenter ``person`` needs.

    It is looked for in the folder ``$GAITPRINT_MODELS``, or else in your user data folder.

    Returns
    -------
    Path or None
        Its file, or None if it is not installed.

    Raises
    ------
    InputError
        If the file there is not the model.
    """
    if not model_path().exists():
        return None
    status = model_path().stat()
    _verify_once(model_path(), status.st_size, status.st_ctime_ns)
    return model_path()


@lru_cache(1)
def _verify_once(path: Path, *_stamp: int) -> None:
    """Every walk asks for the model, and hashing it takes a tenth as long as reading a walk of masks."""
    _verified_bytes(path)


def read_model() -> bytes:
    """The person model.

    Raises
    ------
    InputError
        It is missing, or the file is not the model.
    """
    if not model_path().exists():
        raise InputError(model_path(), "the person model is not installed", HOW_TO_GET)
    return _verified_bytes(model_path())


def add_model(source: str | os.PathLike[str]) -> Path:
    """Install the person model from a file, with no connection.

    Parameters
    ----------
    source : path
        The model's file, Google's wheel ``mediapipe`` 0.10.14, or a folder that holds either.

    Returns
    -------
    Path
        Where it now is.

    Raises
    ------
    InputError
        If `source` doesn't hold the whole model. What was installed before is kept.
    """
    path = Path(source)
    if path.is_dir():
        path = next((one for one in [path / FILE_NAME, *path.glob(_WHEEL)] if one.is_file()), path / FILE_NAME)
    if not path.is_file():
        raise InputError(path, "there is no such file", _OFFLINE)
    content, target = _verified_bytes(path), model_path()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        Path(scratch, FILE_NAME).write_bytes(content)
        return Path(scratch, FILE_NAME).replace(target)


def fetch_model(address: str = ADDRESS) -> Path:
    """Download the person model (6 MB), unless it is there already.

    It is Google's BlazePose landmark model, and its SHA-256 is checked.

    Parameters
    ----------
    address : str, optional
        A mirror of the same file. By default Google's model store.

    Returns
    -------
    Path
        Where it is.

    Raises
    ------
    InputError
        If the download fails or gives another file. Nothing of it is kept.

    See Also
    --------
    add_model : The same with no connection.
    """
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    target, download = model_path(), pooch.HTTPDownloader(timeout=_PATIENCE_S)
    try:
        return Path(pooch.retrieve(address, f"sha256:{SHA256}", target.name, target.parent, downloader=download))
    except requests.RequestException as error:
        fault = type(error).__name__ if error.response is None else f"the server answers {error.response.status_code}"
        cause = f"the person model can't be downloaded ({fault})"
    except ValueError:
        cause = "what was downloaded is not the person model, or is cut off"
    raise InputError(address, cause, f"try again, or {_OFFLINE}")


def _verified_bytes(path: Path) -> bytes:
    try:
        wheel = zipfile.Path(path, _PLACE_IN_WHEEL) if path.suffix.lower() in (".whl", ".zip") else None
        with (wheel or path).open("rb") as file:
            content: bytes = file.read(_SIZE_BYTES + 1)
    except (zipfile.BadZipFile, FileNotFoundError):
        raise InputError(path, "this wheel is damaged, or holds no person model", _OFFLINE) from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        cause = "this is not the person model, or it is cut off: its SHA-256 differs"
        raise InputError(path, cause, f"run `gaitprint models fetch`, or {_OFFLINE}")
    return content
