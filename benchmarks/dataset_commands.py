"""Data sets. At x1 one has 6 people with three 5 s colour clips each, at 320x240, and at x10 60 people."""

import gaitprint
from benchmarks.inputs import made
from benchmarks.interfaces import SIZES, scratch, timed


def colour_set(size):
    return made(f"set-x{size}", lambda path: gaitprint.simulate(path, gaitprint.SetPlan(6 * size, seed=77)))


def measure():
    with scratch() as files:
        for size in SIZES:
            yield from on_set(files.new, size, colour_set(size))


def on_set(new, size, folder):
    def evaluating():
        return ["evaluate", folder, "--report", new(".html")]

    yield timed(
        "`evaluate --report`",
        size,
        lambda: gaitprint.clear_cache() and evaluating(),
        lambda: gaitprint.evaluate(folder, cache=False, outputs=gaitprint.Outputs(report=new(".html"))),
        only_command_if_large=True,
    )
    cached = [
        (
            "`evaluate --evidence`, clips cached",
            lambda: [*evaluating(), "--evidence"],
            lambda: gaitprint.evaluate(folder, evidence=True, outputs=gaitprint.Outputs(report=new(".html"))),
        ),
        (
            "`study weights`, masks cached",
            lambda: ["study", "weights", folder],
            lambda: gaitprint.study("weights", folder),
        ),
    ]
    for job, *interfaces in cached:
        yield timed(job, size, *interfaces, only_command_if_large=True)
    if size == 1:
        yield timed(
            "`segment` of a data set",
            size,
            lambda: ["segment", folder, "--out", new()],
            lambda: list(gaitprint.segment_dataset(folder, new())),
        )
        yield timed(
            "`simulate --masks`",
            size,
            lambda: ["simulate", "--out", new(), "--people", 6, "--masks"],
            lambda: gaitprint.simulate(new(), gaitprint.SetPlan(6), masks=True),
        )
