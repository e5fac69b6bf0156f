"""Run `python -m benchmarks [TOPIC...]` for tables of timings in Markdown."""

import argparse
import importlib
import os
import sys
import tempfile
import time
import traceback

from gaitprint.formats.models import model_path

USUAL = (
    *("real_footage", "person", "commands", "casework", "gallery_commands", "rig_commands", "dataset_commands"),
    *("scale", "network", "carving", "ellipses", "dtw", "fourier", "projection"),
)
LONG = (
    *("workers", "segmentation", "long_recording", "walker_rig"),
    *("shortlist", "hull_scale", "evaluation", "large_evaluation"),
)
# The other topics time background subtraction, which `auto` is without the model.
WITH_MODEL = ("person", "long_recording", "walker_rig", "gallery_commands")
COLUMNS = ("job", "time", "cold", "API", "workbench", "peak MB", "peer", "peer's time", "speed-up", "note")


def duration(seconds):
    if seconds is None:
        return ""
    unit, size = next(((unit, size) for unit, size in (("s", 1), ("ms", 1e-3)) if seconds >= size), ("us", 1e-6))
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def cells(row):
    times = map(duration, (row.seconds, row.cold_seconds, row.api_seconds, row.page_seconds))
    peer = (duration(row.peer_seconds), f"{row.peer_seconds / row.seconds:.2f}x") if row.peer else ("", "")
    return [row.job, *times, f"{row.megabytes:.0f}" if row.megabytes else "", row.peer, *peer, row.note]


def table(rows):
    """Without the columns that are empty."""
    head, *body = zip(*(column for column in zip(COLUMNS, *rows, strict=True) if any(column[1:])), strict=True)
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *(f"| {' | '.join(row)} |" for row in body)])


def run(topic):
    """Whether it ran to its end. The rows up to a failure are printed too."""
    start, rows = time.perf_counter(), []
    try:
        module = importlib.import_module(f"benchmarks.{topic}")
        for row in module.measure():
            rows.append(cells(row))
            print(*filter(None, rows[-1]), sep="; ", file=sys.stderr)
    except Exception:
        traceback.print_exc()
        return False
    finally:
        if rows:
            print(f"### {topic}\n\n{module.__doc__.strip()}\n\n{table(rows)}\n", flush=True)
        print(f"{topic} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return True


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description="Tables go to standard output.")
    parser.add_argument("topics", nargs="*", help=f"by default {' '.join(USUAL)}; `long` is {' '.join(LONG)}")
    parser.add_argument("--inputs", help="a folder that keeps the simulated footage and galleries for the next run")
    arguments = parser.parse_args()
    topics = [one for name in arguments.topics or USUAL for one in (LONG if name == "long" else [name])]
    if unknown := set(topics) - {*USUAL, *LONG}:
        parser.error(f"there is no topic {min(unknown)}")
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as inputs:
        # `forget` would clear the user's own cache.
        os.environ.update(GAITPRINT_CACHE=cache, GAITPRINT_BENCHMARK_INPUTS=arguments.inputs or inputs)
        models, failed = str(model_path().parent), []
        for topic in topics:
            os.environ["GAITPRINT_MODELS"] = models if topic in WITH_MODEL else cache
            failed += [] if run(topic) else [topic]
    if failed:
        sys.exit(f"failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
