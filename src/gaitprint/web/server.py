"""Serving the workbench on loopback."""

import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn

from gaitprint.api.capture import link_station
from gaitprint.api.people import list_people
from gaitprint.core.errors import InputError
from gaitprint.gallery.database import gallery_exists
from gaitprint.intake.sources import PathLike
from gaitprint.recognition.settings import Settings
from gaitprint.web.app import create_app
from gaitprint.web.guard import Guard
from gaitprint.web.uploads import MOST_BYTES, Uploads
from gaitprint.web.workspace import Workspace

_LAST_REQUESTS_S = 2


class Workbench:
    """A server that listens from the moment it is made, and answers at `address` while `run` runs.

    A missing gallery is made by the first enrolment. `capture` is a capture station's settings file. `reference` is
    the gallery against which a named person is weighed, and `cohort` is other people filmed by the cases'
    camera. Port 0 is any free port.
    """

    def __init__(
        self,
        gallery: PathLike,
        *,
        port: int = 0,
        capture: PathLike | None = None,
        reference: PathLike | None = None,
        cohort: Sequence[PathLike] = (),
        passphrase: str | None = None,
        reference_passphrase: str | None = None,
        most_upload_bytes: int = MOST_BYTES,
    ) -> None:
        if gallery_exists(gallery):
            list_people(gallery, passphrase=passphrase)
        if reference is not None:
            list_people(reference, passphrase=reference_passphrase)
        if missing := [path for path in cohort if not Path(path).exists()]:
            raise InputError(missing[0], "there is no such file", "give a WALK or a walks.csv as the cohort")
        if capture is not None and not Path(capture).is_file():
            raise InputError(capture, "there is no such file", "give the capture station's settings file")
        if capture is not None and gallery_exists(gallery):
            # Faulty settings, or a gallery that can't be written, are reported when the cameras are to be used.
            with suppress(InputError, OSError):
                link_station(capture, gallery, passphrase=passphrase)
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0].lower()
            raise InputError(f"port {port}", cause, "give another --port, or none for a free one") from None
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(32)
        self.address = f"http://127.0.0.1:{port}/?token={token}"
        settings = Settings(
            gallery,
            reference=reference,
            cohort=cohort,
            passphrase=passphrase,
            reference_passphrase=reference_passphrase,
        )
        self._workspace = Workspace(settings, Path(capture) if capture else None, Uploads(most_bytes=most_upload_bytes))
        config = uvicorn.Config(
            Guard(create_app(self._workspace), token, port),
            # Every path holds the token, so no request is logged.
            access_log=False,
            log_config=None,
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_LAST_REQUESTS_S,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop`, Ctrl-C or SIGTERM. Jobs are then cancelled, and all uploads deleted."""
        try:
            self._server.run([self._socket])
        finally:
            self._socket.close()
            self._workspace.close()

    def stop(self) -> None:
        """From any thread, or from a signal handler."""
        self._server.should_exit = True
