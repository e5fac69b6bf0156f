"""Evaluation at the sizes of the large public sets, on simulated walks and planted scores."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_curve

from benchmarks.harness import Timing, best_seconds
from gaitprint.evaluation.experiment import run_protocol
from gaitprint.evaluation.intervals import resamples
from gaitprint.evaluation.protocols import get_protocol
from gaitprint.evaluation.store import Source, WalkStore
from gaitprint.evaluation.tables import result_record
from gaitprint.evaluation.verification import Pairs, verification
from gaitprint.formats.datasets.dataset import Dataset
from gaitprint.formats.manifest import ManifestRow
from gaitprint.simulation import side_walk


def measure():
    yield error_rates()
    yield in_fresh_process(large_matrix)


def in_fresh_process(function, *arguments):
    """So that the peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(function, *arguments).result()


def error_rates(probes=2000, people=1000):
    owners = np.arange(probes) % people
    genuine = owners[:, None] == np.arange(people)
    scores = np.float32(np.random.default_rng(0).normal(size=genuine.shape) + 2 * genuine)
    pairs = [Pairs(scores, genuine, ~genuine, owners)]
    ours = best_seconds(lambda: verification(lambda: pairs, resamples(people)), 2)
    peer = best_seconds(lambda: roc_curve(genuine.ravel(), scores.ravel()), 2)
    note = "ours with 1,000 resamples for the intervals, the peer once"
    return Timing("ROC, EER and d' of 2 million scores", ours, "scikit-learn roc_curve", peer, note)


class RandomEnergies(WalkStore):
    """Stands in for 20,000 files."""

    def source(self, row, without=""):
        return Source(row, None, self.options, row.name)

    def sources(self, rows):
        return list(map(self.source, rows))

    def read(self, sources):
        return [source.key for source in sources]

    def signatures(self, sources, extractor, *, probes=False):
        rest = extractor.signature(side_walk(1))
        return [[rest | {"energy": np.random.default_rng(int(s.key)).random((64, 64), np.float32)}] for s in sources]


def large_matrix(side=10_000):
    rows = [
        ManifestRow(path=Path(str(n)), name=str(n), subject=str(n % (side // 2)), role=("gallery", "probe")[n // side])
        for n in range(2 * side)
    ]
    store, start = RandomEnergies(Dataset("random", "walks.csv", tuple(rows), None, None), None), time.perf_counter()
    result_record(run_protocol(store, get_protocol("roles"), ["gei"]).results[0])
    return Timing(
        "10,000 x 10,000 GEIs: scores and every figure", time.perf_counter() - start, megabytes=peak_megabytes()
    )


def peak_megabytes():
    status = Path("/proc/self/status")
    peaks = [line.split()[1] for line in status.read_text().splitlines() if "VmHWM" in line] if status.exists() else []
    return int(peaks[0]) * 1024 / 1e6 if peaks else None
