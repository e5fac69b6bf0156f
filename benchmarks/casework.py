"""Casework. At x1 a clip is 5 s, the gallery has 12 people and a cohort 4 mask videos. At x10 each is ten times that,
except that a clip beside a cohort or an ONNX model stays one mask video. The ONNX model only averages its frames.
"""

import gaitprint
from benchmarks.inputs import FIRST_PERSON, colour_clip, flat_gallery, mask_clip
from benchmarks.interfaces import SIZES, scratch, timed, workbench
from tests.matching.models import mean_picture_model


def measure():
    with scratch() as files:
        for size in SIZES:
            gallery = files.measured(flat_gallery(size))
            with workbench(served := files.copy(gallery)) as page:
                yield from on_cases(files, size, gallery, served, page)


def on_cases(files, size, gallery, served, page):
    known, clip, masks, new = colour_clip(1, 4), colour_clip(size), mask_clip(FIRST_PERSON, 2), files.new
    yield timed(
        "`compare --report`",
        size,
        lambda: ["compare", known, clip, "--report", new(".html")],
        lambda: gaitprint.write_comparison_report(new(".html"), gaitprint.compare(known, clip)),
        lambda: page.compare(clip, known=known, report=True),
    )
    cohort = [mask_clip(person) for person in range(4 * size)]
    yield timed(
        "`identify --cohort`",
        size,
        lambda: ["identify", gallery, masks, *(word for one in cohort for word in ("--cohort", one))],
        lambda: gaitprint.identify(gallery, masks, cohort=cohort),
        lambda: page.compare(masks, cohort=cohort),
    )
    case = gaitprint.list_cases(served)[0].id
    yield timed(
        "`case ID --report`, of that search",
        size,
        lambda: ["case", served, case, "--report", new(".html")],
        lambda: gaitprint.repeat_case(served, case).report(),
        lambda: (page.do(f"cases/{case}/recall"), page.do(f"cases/{case}/report")),
    )
    yield timed(
        "`case ID --delete`",
        size,
        lambda: ["case", files.copy(served), case, "--delete", "--yes"],
        lambda: gaitprint.delete_case(files.copy(served), case),
        lambda: page.do(f"cases/{case}/delete"),
    )
    method = mean_picture_model(new(".onnx"))
    gaitprint.Identifier(gallery, method=method)
    yield timed(
        "`identify --method onnx:…`",
        size,
        lambda: ["identify", gallery, masks, "--method", method],
        lambda: gaitprint.identify(gallery, masks, method=method),
    )
