"""`gaitprint check`, `rename`, `move` and `consent`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import print_json, print_table, session

if TYPE_CHECKING:
    from gaitprint.api.edit_gallery import Change


def register(app: typer.Typer) -> None:
    for command in (check, rename, move, consent):
        app.command()(command)


def check(gallery: options.GalleryFile, as_json: options.Json = False) -> None:
    """Look for mistakes in a gallery.

    It lists walks that look misfiled or duplicated, and people whose view or segmenter differs from the rest. Nothing
    is changed.
    """
    from gaitprint.api.check_gallery import check_gallery
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        doubts = check_gallery(gallery, passphrase=passphrase_for(gallery))
    if as_json:
        for doubt in doubts:
            print_json(asdict(doubt))
    elif doubts:
        rows = ([one.name, one.walk_id or "", one.file or "", one.kind, one.text] for one in doubts)
        print_table(["name", "id", "file", "kind", "what was seen"], rows)
    else:
        print("Nothing looks wrong.")


def rename(
    gallery: options.GalleryFile,
    old: Annotated[str, typer.Argument(metavar="OLD", help="Their present name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Their name from now on.")],
    merge: Annotated[bool, typer.Option("--merge", help="If NEW is taken, make one person of the two.")] = False,
    as_json: options.Json = False,
) -> None:
    """Give a person another name.

    The name changes in the gallery, in its cases and in the person's capture recordings.
    """
    from gaitprint.api import edit_gallery
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        change = edit_gallery.rename(gallery, old, new, merge=merge, passphrase=passphrase_for(gallery))
    _show(change, f"{change.former_name} is now {change.name}, with {len(change.walk_ids)} walk(s).", as_json)


def move(
    gallery: options.GalleryFile,
    walk: Annotated[int, typer.Argument(metavar="ID", help="The walk, as `list GALLERY NAME` shows it.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who really walks in it; they may be new.")],
    as_json: options.Json = False,
) -> None:
    """File one walk under another person."""
    from gaitprint.api.edit_gallery import move_walk
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        change = move_walk(gallery, walk, name, passphrase=passphrase_for(gallery))
    _show(
        change,
        f"Moved walk {walk} from {change.former_name} to {change.name}{', who is new' * change.is_new}.",
        as_json,
    )


def consent(
    gallery: options.GalleryFile,
    name: options.Name,
    note: Annotated[str, typer.Argument(metavar="NOTE", help="The lawful basis, in place of the present note.")],
    walk: options.WalkId = None,
    as_json: options.Json = False,
) -> None:
    """Replace a person's consent note."""
    from gaitprint.api.edit_gallery import set_consent
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        change = set_consent(gallery, name, note, walk_id=walk, passphrase=passphrase_for(gallery))
    _show(change, f"Changed the note of {len(change.walk_ids)} walk(s) of {change.name}.", as_json)


def _show(change: "Change", text: str, as_json: bool) -> None:
    if as_json:
        print_json(asdict(change))
    else:
        print(text + f" {change.recordings} capture recording(s) followed." * bool(change.recordings))
