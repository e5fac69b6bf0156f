"""Keeping a gallery. At x1 it has 12 people with two walks each, and at x10 120. A change includes copying the file."""

import gaitprint
from benchmarks.harness import Timing, command, once
from benchmarks.inputs import FIRST_PERSON, flat_gallery
from benchmarks.interfaces import SIZES, scratch, timed, workbench

# Walk 1 is the first's, and walk 3 the second's.
FIRST, SECOND, THIRD, FOURTH = (f"p{FIRST_PERSON + number}" for number in range(4))


def measure():
    with scratch() as files:
        for size in SIZES:
            with workbench(files.copy(gallery := files.measured(flat_gallery(size)))) as page:
                for job, *interfaces in jobs(files, gallery, page):
                    yield timed(job, size, *interfaces)
        if model := gaitprint.find_model():
            seconds, megabytes = command("models", "add", model, GAITPRINT_MODELS=str(files.new()))
            yield Timing("`models add`", seconds, megabytes=megabytes)
            yield Timing("`models`", command("models")[0], api_seconds=once(gaitprint.find_model))


def jobs(files, gallery, page):
    def copy():
        return files.copy(gallery)

    return [
        ("`list`", lambda: ["list", gallery], lambda: gaitprint.list_people(gallery), lambda: page.get("people")),
        (
            "`list NAME`",
            lambda: ["list", gallery, FIRST],
            lambda: gaitprint.list_walks(gallery, FIRST),
            lambda: page.get("people/walks", name=FIRST),
        ),
        (
            "`check`",
            lambda: ["check", gallery],
            lambda: gaitprint.check_gallery(gallery),
            lambda: page.do("people/check"),
        ),
        (
            "`export`",
            lambda: ["export", gallery, FIRST, "--out", files.new()],
            lambda: gaitprint.export(gallery, FIRST, files.new()),
        ),
        (
            "`consent`",
            lambda: ["consent", copy(), FIRST, "form 7"],
            lambda: gaitprint.set_consent(copy(), FIRST, "form 7"),
            lambda: page.do("people/consent", name=FIRST, note="form 7"),
        ),
        (
            "`rename`",
            lambda: ["rename", copy(), THIRD, "new"],
            lambda: gaitprint.rename(copy(), THIRD, "new"),
            lambda: page.do("people/rename", name=THIRD, new="new"),
        ),
        (
            "`move`",
            lambda: ["move", copy(), 1, SECOND],
            lambda: gaitprint.move_walk(copy(), 1, SECOND),
            lambda: page.do("people/move", name=SECOND, walk_id=1),
        ),
        (
            "`forget --walk`",
            lambda: ["forget", copy(), SECOND, "--walk", 3, "--yes"],
            lambda: gaitprint.forget(copy(), SECOND, walk_id=3),
            lambda: page.do("people/erase", name=SECOND, walk_id=3),
        ),
        (
            "`forget`",
            lambda: ["forget", copy(), FOURTH, "--yes"],
            lambda: gaitprint.forget(copy(), FOURTH),
            lambda: page.do("people/erase", name=FOURTH),
        ),
    ]
