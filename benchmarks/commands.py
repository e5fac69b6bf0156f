"""One camera. At x1 a clip is 5 s at 640x480, and the gallery has 12 people; at x10 both are ten times that."""

import gaitprint
from benchmarks.harness import Timing, command
from benchmarks.inputs import FIRST_PERSON, colour_clip, flat_gallery
from benchmarks.interfaces import SIZES, scratch, timed, workbench


def measure():
    with scratch() as files:
        yield Timing("`--help`", min(command("--help")[0] for _ in range(3)))
        seconds, megabytes = command("demo", "--out", files.new())
        yield Timing("`demo`", seconds, megabytes=megabytes)
        for size in SIZES:
            with workbench(files.copy(gallery := files.measured(flat_gallery(size)))) as page:
                yield from on_footage(files, size, gallery, colour_clip(size), page)


def on_footage(files, size, gallery, clip, page):
    person, new = f"p{FIRST_PERSON}", files.new
    yield timed(
        "`identify`",
        size,
        lambda: ["identify", gallery, clip],
        lambda: gaitprint.identify(gallery, clip),
        lambda: page.compare(clip),
    )
    yield timed(
        "`verify --report`",
        size,
        lambda: ["verify", gallery, person, clip, "--report", new(".html")],
        lambda: gaitprint.write_case_report(new(".html"), [gaitprint.verify(gallery, person, clip)], gallery=gallery),
        lambda: page.compare(clip, person, report=True),
        only_command_if_large=True,
    )
    yield timed(
        "`enroll`",
        size,
        lambda: ["enroll", files.copy(gallery), "new", clip],
        lambda: gaitprint.enroll(files.copy(gallery), "new", clip),
        lambda: page.enrol("new", clip),
        only_command_if_large=True,
    )
    for job, arguments, call in (
        (
            "`identify --follow`",
            lambda: ["identify", gallery, clip, "--follow"],
            lambda: list(gaitprint.Identifier(gallery).follow(clip)),
        ),
        ("`describe`", lambda: ["describe", clip], lambda: gaitprint.describe(clip)),
        ("`segment`", lambda: ["segment", clip, "--out", new()], lambda: gaitprint.segment(clip, new())),
    ):
        yield timed(job, size, arguments, call, only_command_if_large=True)
