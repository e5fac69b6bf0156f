"""The application: pages, uploads, jobs, and errors in words."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, FastAPI, Header, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from starlette.requests import ClientDisconnect

from gaitprint.api.casework.cases import StaleError
from gaitprint.core.errors import GaitprintError
from gaitprint.matching.registry import method_names
from gaitprint.segmentation.choice import segmenter_names
from gaitprint.web import capture, case_pictures, cases, enrolling, people
from gaitprint.web.jobs import Record, failure_in_words
from gaitprint.web.workspace import InWorkspace, Workspace

_STATIC = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}
# The system's own table may be wrong: Windows often has .js as plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

router = APIRouter()


def create_app(workspace: Workspace) -> FastAPI:
    """Unguarded: see `Guard`."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(workspace.close)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.workspace = workspace
    for routes in (people.router, enrolling.router, cases.router, case_pictures.router, capture.router, router):
        app.include_router(routes)
    for kind in (GaitprintError, OSError, ClientDisconnect, RequestValidationError, Exception):
        app.add_exception_handler(kind, _in_words)
    return app


@router.get("/api/about")
def about(workspace: InWorkspace) -> Record:
    return {
        "gallery": workspace.gallery.name,
        "encrypted": workspace.passphrase is not None,
        "most_bytes": workspace.uploads.most_bytes,
        "limit": workspace.uploads.limit,
        "methods": [name for name in method_names() if name != "onnx"],  # The page has no way to name its file.
        "segmenters": segmenter_names(),
        "capture": workspace.capture is not None,
    }


@router.get("/api/state")
def state(workspace: InWorkspace) -> Record:
    """What every page follows. Jobs come first, so that one that has ended is never seen without its changes."""
    jobs, now = workspace.jobs.listed(), workspace.look()
    return {
        "gallery_version": now.version,
        "cases": list(map(asdict, now.cases.values())),
        "jobs": jobs,
        "questions": [draft.record() | {"key": key} for key, draft in list(workspace.drafts.items())],
    }


@router.post("/api/uploads")
def new_upload(workspace: InWorkspace) -> str:
    return workspace.uploads.new_batch()


@router.put("/api/uploads/{batch}")
async def upload(
    workspace: InWorkspace,
    request: Request,
    batch: str,
    name: str,
    within: str = "",
    content_length: Annotated[int, Header()] = 0,
) -> None:
    with workspace.uploads.receiving(batch, name, within=within, stated_bytes=content_length) as write:
        async for piece in request.stream():
            await run_in_threadpool(write, piece)


@router.delete("/api/uploads/{batch}")
def delete_upload(workspace: InWorkspace, batch: str) -> None:
    workspace.uploads.delete(batch)


@router.get("/api/jobs/{name}")
def job(workspace: InWorkspace, name: str) -> Record:
    return workspace.jobs.state(name)


@router.post("/api/jobs/{name}/cancel")
def cancel(workspace: InWorkspace, name: str) -> None:
    workspace.jobs.cancel(name)


@router.delete("/api/jobs/{name}")
def dismiss(workspace: InWorkspace, name: str) -> None:
    workspace.jobs.dismiss(name)


@router.get("/", response_model=None)
@router.get("/{name}", response_model=None)
def page(name: str = "index.html") -> FileResponse | JSONResponse:
    if path := _STATIC.get(name):
        return FileResponse(path, media_type=_TYPES.get(path.suffix))
    return JSONResponse({"error": "there is no such page"}, 404)


def _in_words(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        words = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    elif isinstance(error, GaitprintError | OSError | ClientDisconnect):
        words = request.app.state.workspace.reworded(str(error))
    else:
        return JSONResponse({"error": failure_in_words(error)}, 500)
    return JSONResponse({"error": words}, 409 if isinstance(error, StaleError) else 400)
