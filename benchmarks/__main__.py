"""Run `python -m benchmarks [TOPIC...]` for a Markdown table of timings."""

import importlib
import os
import sys
import tempfile

from gaitprint.formats.models import model_path

TOPICS = (
    *("real_footage", "commands", "rig_commands", "dataset_commands", "large_evaluation", "scale", "shortlist"),
    *("person", "segmentation", "network", "carving", "ellipses", "dtw", "fourier", "projection", "evaluation"),
)
COLUMNS = ("job", "time", "cold", "API", "workbench", "peak MB", "peer", "peer's time", "speed-up", "note")


def duration(seconds):
    if seconds is None:
        return ""
    unit, size = next(((unit, size) for unit, size in (("s", 1), ("ms", 1e-3)) if seconds >= size), ("us", 1e-6))
    return f"{seconds / size:.3g} {unit}"


def cells(row):
    times = map(duration, (row.seconds, row.cold_seconds, row.api_seconds, row.page_seconds))
    peer = (duration(row.peer_seconds), f"{row.peer_seconds / row.seconds:.2f}x") if row.peer else ("", "")
    return [row.job, *times, f"{row.megabytes:.0f}" if row.megabytes else "", row.peer, *peer, row.note]


def main():
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    with tempfile.TemporaryDirectory() as cache:
        # `forget` would clear the user's own.
        os.environ["GAITPRINT_CACHE"] = cache
        models = str(model_path().parent)
        for topic in sys.argv[1:] or TOPICS:
            # The other topics time background subtraction, which `auto` is without the model.
            os.environ["GAITPRINT_MODELS"] = models if topic == "person" else cache
            for row in importlib.import_module(f"benchmarks.{topic}").measure():
                print("|", " | ".join(cells(row)), "|", flush=True)


if __name__ == "__main__":
    main()
