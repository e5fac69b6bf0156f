"""Makes the examples, trains the network and exports it. Run it again to carry on after a stop."""

import argparse
import logging
from pathlib import Path

import torch

from gaitprint.motion.network import FILE
from training.export import export
from training.fitting import fit
from training.model import GaitNetwork
from training.shards import PEOPLE_EACH, shard

parser = argparse.ArgumentParser("python -m training", description=__doc__)
parser.add_argument("garments", type=Path, help="the folder with MakeHuman's `clothes` and `hair`")
parser.add_argument("work", type=Path, help="a folder for the examples (0.2 MB a person) and the checkpoint")
parser.add_argument("--people", type=int, default=56_000)
parser.add_argument("--steps", type=int, default=6500)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, default=FILE, help="by default the package's own file")
options = parser.parse_args()

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
options.work.mkdir(parents=True, exist_ok=True)
count = -(-options.people // PEOPLE_EACH)
shards = [shard(options.work, options.garments, options.seed, number) for number in range(count)]
torch.manual_seed(options.seed)
network = GaitNetwork()
fit(
    network, shards, options.steps, options.work / f"checkpoint-{options.seed}-{count}-{options.steps}.pt", options.seed
)
export(network, options.out)
logging.info("wrote %s", options.out)
