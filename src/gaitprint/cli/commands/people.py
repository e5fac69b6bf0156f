"""`gaitprint list`, `forget` and `export`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitprint.cli import options
from gaitprint.cli.display import confirm_erasure, print_json, print_table, session

if TYPE_CHECKING:
    from gaitprint.api.enrolled_walks import EnrolledWalk


def register(app: typer.Typer) -> None:
    app.command("list")(list_)
    app.command()(forget)
    app.command()(export)


def list_(
    gallery: options.GalleryFile,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Show this person's walks instead.")] = None,
    views: Annotated[
        bool,
        typer.Option("--views", help="Also measure from which sides each person is enrolled."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show who is enrolled, or one person's walks.

    People who were recorded but not enrolled are listed too. With a NAME, each walk is shown with the id that `move`,
    `consent` and `forget` take, and with the sides from which it shows the person.
    """
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        if name is None:
            _list_people(gallery, passphrase_for(gallery), as_json, with_views=views)
        else:
            _list_walks(gallery, name, passphrase_for(gallery), as_json)


def _list_people(gallery: Path, passphrase: str | None, as_json: bool, *, with_views: bool) -> None:
    from gaitprint.api.people import list_people, list_unenrolled
    from gaitprint.gallery.store import Person

    people, others = list_people(gallery, passphrase=passphrase), list_unenrolled(gallery, passphrase=passphrase)
    views = _views(gallery, [one.name for one in people], passphrase) if with_views else [{}] * len(people)
    if as_json:
        enrolled = [asdict(person) | own for person, own in zip(people, views, strict=True)]
        for record in [*enrolled, *(asdict(Person(one.name, 0, 0, 0, 0)) | asdict(one) for one in others)]:
            print_json(record)
        return
    rows = ([*astuple(person), *map(", ".join, own.values())] for person, own in zip(people, views, strict=True))
    print_table(["name", "walks", "in 3D", "passes", "frames", *["views", "missing"] * with_views], rows)
    if others:
        print_table(["name", "recordings", "cases"], map(astuple, others), "\nNot enrolled")


def _views(gallery: Path, names: list[str], passphrase: str | None) -> list[dict[str, list[str]]]:
    from gaitprint.api.enrolled_walks import covered_views, walks_of
    from gaitprint.core.progress import tracked
    from gaitprint.gallery.store import open_gallery

    with open_gallery(gallery, passphrase=passphrase) as store:
        return [covered_views(walks_of(store, name)) for name in tracked(names, "Measuring the views")]


def _list_walks(gallery: Path, name: str, passphrase: str | None, as_json: bool) -> None:
    from gaitprint.api.enrolled_walks import covered_views, list_walks

    walks = list_walks(gallery, name, passphrase=passphrase)
    views, missing = covered_views(walks).values()
    if as_json:
        for walk in walks:
            print_json(asdict(walk) | {"passes": len(walk.pass_ids), "missing_views": missing})
        return
    rows = (
        [one.id, one.file, _part(one), len(one.pass_ids), one.frames, one.segmenter, one.view, one.consent]
        for one in walks
    )
    print_table(["id", "file", "part", "passes", "frames", "segmenter", "view", "consent"], rows)
    print(f"\nViews covered: {', '.join(views) or 'none'}. Missing: {', '.join(missing) or 'none'}.")


def _part(walk: "EnrolledWalk") -> str:
    start, end = walk.start_s and f"from {walk.start_s:g} s", walk.end_s and f"to {walk.end_s:g} s"
    return " ".join(str(one) for one in (walk.track and f"track {walk.track}", start, end) if one) or "all"


def forget(
    gallery: options.GalleryFile,
    name: options.Name,
    walk: options.WalkId = None,
    keep_recordings: Annotated[
        bool, typer.Option("--keep-recordings", help="Leave the videos that `capture` recorded.")
    ] = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Erase a person, or one walk, for good.

    Their cases and capture recordings go too, and the cache of evaluations is cleared.
    """
    from gaitprint.api import people
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        if not yes:
            what = f"{name} and all their walks" if walk is None else f"walk {walk} of {name}"
            videos = "" if keep_recordings else " and any videos that `capture` recorded of them"
            confirm_erasure(f"{what} from {gallery}, with their cases{videos}")
        erased = people.forget(
            gallery, name, walk_id=walk, keep_recordings=keep_recordings, passphrase=passphrase_for(gallery)
        )
    counts = {"recording": erased.recordings, "case": erased.cases}
    if as_json:
        more = {f"{kind}s_erased": count for kind, count in counts.items() if count}
        cases = [{"id": case, "title": title} for case, title in erased.case_titles.items()]
        print_json({"name": erased.name, "walks_erased": erased.walks} | more | ({"cases": cases} if cases else {}))
    else:
        what = f"{erased.name} and their {erased.walks} walk(s)" if walk is None else f"walk {walk} of {erased.name}"
        others = " and ".join(f"{count} {kind}(s)" for kind, count in counts.items() if count)
        print(f"Erased {what}{others and f', with {others}'}.")
        if erased.case_titles:
            print_table(["id", "title"], erased.case_titles.items(), "\nErased cases")


def export(
    gallery: options.GalleryFile,
    name: options.Name,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    as_json: options.Json = False,
) -> None:
    """Write out all that is held on one person.

    The folder gets person.json and their silhouettes or hulls, in open formats.
    """
    from gaitprint.api import export as api
    from gaitprint.cli.passphrase import passphrase_for

    with session():
        person = api.export(gallery, name, out, passphrase=passphrase_for(gallery))
    if as_json:
        print_json(asdict(person) | {"out": str(out)})
    else:
        print(f"Wrote the {person.walks} walk(s) of {person.name} to {out}; person.json there lists them.")
