"""What each way of running work brings, on two cores."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import gaitprint
from benchmarks.dataset_commands import colour_set
from benchmarks.harness import Timing, command, once
from benchmarks.inputs import colour_clip, made
from benchmarks.interfaces import scratch
from benchmarks.large_evaluation import write_set
from gaitprint.api.enroll_apart import Job, enroll_apart


def measure():
    with scratch() as files:
        pictures = made("casia-b-4", lambda path: write_set(path, 4)) / "set"

        def evaluating(context):
            with context:
                return once(lambda: gaitprint.evaluate(pictures, protocol="casia-b-all", cache=False))

        processes, job = evaluating(nullcontext()), "`evaluate` 440 walks from PNG files, two processes"
        with ThreadPoolExecutor(2) as threads:
            yield Timing(job, processes, "two threads", evaluating(gaitprint.running_on(threads)))
        yield Timing(job, processes, "one worker", evaluating(gaitprint.working_on(workers=1)))
        manifest = colour_set(1) / "walks.csv"
        two, one = (command("enroll", files.new(), "--from", manifest, "--workers", count)[0] for count in (2, 1))
        yield Timing("`enroll --from` 12 clips, two threads", two, "one worker", one)
        clip, other = colour_clip(10), colour_clip(10, 4)
        two, one = (command("enroll", files.new(), "p", clip, other, "--confirm", "--workers", n)[0] for n in (2, 1))
        yield Timing("`enroll` two 50 s clips, two threads", two, "one worker", one)
        apart = lateness(lambda: enroll_apart(Job(str(files.new()), "p", str(clip), "", "", "", None, track=1)))
        within = lateness(lambda: gaitprint.enroll(files.new(), "p", clip, options=gaitprint.ReadOptions(track=1)))
        yield Timing("a camera's longest wait while a walk is enrolled in a process", apart, "in a thread", within)


def lateness(work):
    """Of a thread that needs the interpreter 20 times for each frame, as a camera's does."""
    with ThreadPoolExecutor(1) as thread:
        working, waits = thread.submit(work), []
        while not working.done():
            waits.append(once(lambda: [time.sleep(0) for _ in range(20)]))
            time.sleep(1 / 30)
        working.result()
    return max(waits)
