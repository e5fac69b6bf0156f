"""Each page's commands and Python examples, run in order among the small simulated files that they name."""

import re
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import gaitprint
from gaitprint.cli.app import app
from gaitprint.simulation import Route, perform, side_camera, side_walk, write_clip, write_rig_masks
from tests.manual.commands import commands
from tests.manual.pages import PAGES, blocks, gaitprint_commands
from tests.matching.circuits import SQUARE, centred
from tests.matching.simulated import RIG, STRAIGHT, hull_walk

# These need a camera, a server, a chessboard, a model or outside data, so they are only parsed.
_NOT_RUN = re.compile(
    r"^(serve|case|capture|calibrate (board|walker)|models) |^setup"
    r"|--scheduler|GaitDataset|kth/|tunnel-(slow|brisk)|clothed/|marks|recordings/|onnx:"
)
_SMALLER_SET = ["--people", "2", "--fps", "10"]
_FPS = 15


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, door = tmp_path_factory.mktemp("manual"), replace(side_camera(), name="door")
    for person in range(1, 13):
        gaitprint.enroll(folder / "lab.gallery", f"p{person:02}", side_walk(person, fps=_FPS))
        gaitprint.enroll(folder / "town.gallery", f"t{person:02}", side_walk(20 + person, fps=_FPS))
    for person in (1, 2):
        gaitprint.enroll(folder / "3d.gallery", f"p{person:02}", hull_walk(person))

    def film(name, person, take):
        write_clip(folder / name, perform(person, take, route=Route(length_m=4)), door, colour=False, fps=_FPS)

    for take, name in enumerate(["monday", "tuesday", "new", "clip"], 1):
        film(f"{name}.mp4", 1, take)
    rows = ["path,subject,role,day,sex"]
    for person in (2, 3):
        for day, role in (1, "gallery"), (2, "probe"):
            film(f"p{person}-{day}.mp4", person, day)
            rows.append(f"p{person}-{day}.mp4,p{person:02},{role},d{day},{'female' if person == 2 else 'male'}")
    (folder / "walks.csv").write_text("\n".join(rows), encoding="utf-8")
    write_clip(folder / "square.mp4", perform(1, 5, route=centred(SQUARE)), door, colour=False, fps=_FPS)
    film("passer-by.mp4", 40, 0)
    film("other.mp4", 41, 0)
    (folder / "others.csv").write_text("path\nother.mp4", encoding="utf-8")
    gaitprint.write_rig(folder / "cameras.toml", [door])
    gaitprint.write_rig(folder / "rig.toml", RIG[2:8])
    for take, name in enumerate(["walk", "other-walk"], 1):
        write_rig_masks(folder / name, perform(1, take, route=STRAIGHT), RIG[2:8], fps=10)
    return folder


def parse(arguments):
    ((name, command),) = (
        (name, command) for name, command in commands().items() if arguments[: name.count(" ") + 1] == name.split()
    )
    command.make_context(name, arguments[name.count(" ") + 1 :])


def run(arguments):
    if arguments[0] == "simulate":
        arguments = [*arguments, *_SMALLER_SET, *(["--size", "240x180"] if "--layout" in arguments else [])]
    if arguments[0] == "forget":
        arguments = [*arguments, "--yes"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"gaitprint {' '.join(arguments)}\n{result.output}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    for language, text in blocks(page):
        if language == "python":
            exec(text, {"__name__": __name__})
        for arguments in gaitprint_commands(text) if language in ("sh", "") else ():
            (parse if _NOT_RUN.search(" ".join(arguments)) else run)(arguments)


def test_a_command_that_is_only_parsed_is_still_checked():
    with pytest.raises(Exception, match="No such option"):
        parse(["serve", "lab.gallery", "--colour"])
