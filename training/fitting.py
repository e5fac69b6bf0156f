"""The losses, and the loop that lowers them."""

import logging
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gaitprint.motion.network import CUT_OFF_UNIT, FACTS, LOAD_SHARE, REGIONS, VIEW_UNIT_DEG, WHOLES
from training.batches import EACH, PEOPLE, batch
from training.examples import TAKES, WALKING
from training.model import GaitNetwork
from training.shards import Shard

_WALKS = PEOPLE * EACH
_SAME_PERSON, _SAME_DAY = (torch.block_diag(*torch.ones(_WALKS // n, n, n)) for n in (EACH, TAKES))
_OWN_DAY = (_SAME_DAY - torch.eye(_WALKS))[:EACH, :EACH]
_OTHER_DAY = (_SAME_PERSON - _SAME_DAY)[:EACH, :EACH]
_ALL = torch.ones(_WALKS, _WALKS)
_SHARPNESS, _PART_SHARPNESS, _NEAR_DEG = 14, 10, 25
_RATE, _PLAIN_RATE, _DECAY, _MOMENTUM = 0.015, 0.003, 0.1, 0.9
_STEPS_A_CHECKPOINT = 100


def fit(network: GaitNetwork, shards: list[Shard], steps: int, checkpoint: Path, seed: int) -> None:
    """Carries on from the `checkpoint` if there is one. Matrices learn by Muon, and the rest by Adam."""
    network.to(memory_format=torch.channels_last).train()
    matrices = [weight for name, weight in network.named_parameters() if weight.ndim > 1 and name != "places"]
    rest = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    adam = torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True)
    first, momenta, recent = 0, [torch.zeros_like(matrix) for matrix in matrices], []
    if checkpoint.exists():
        first, weights, moments, momenta = torch.load(checkpoint)
        network.load_state_dict(weights)
        adam.load_state_dict(moments)
    for step in range(first, steps):
        pictures, examples = batch(shards, np.random.default_rng([seed, step]))
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            outputs = network(torch.from_numpy(pictures).permute(0, 3, 1, 2))
        losses = _losses(*(output.float() for output in outputs), examples)
        network.zero_grad()
        losses.sum().backward()
        share = min((step + 1) / 20, 1.02 - step / steps)
        adam.param_groups[0]["lr"] = _PLAIN_RATE * share
        adam.step()
        for matrix, momentum in zip(matrices, momenta, strict=True):
            _muon_step(matrix.data, matrix.grad, momentum, _RATE * share)
        recent.append(losses.detach().numpy())
        if (step + 1) % _STEPS_A_CHECKPOINT == 0 or step + 1 == steps:
            torch.save((step + 1, network.state_dict(), adam.state_dict(), momenta), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            logging.info("step %d of %d: losses %s", step + 1, steps, np.mean(recent, axis=0).round(3))
            recent.clear()
    network.eval()


def _losses(wholes: Tensor, parts: Tensor, facts: Tensor, examples: np.ndarray) -> Tensor:
    kind, view, cut_off, hidden, load = (
        torch.tensor(examples[name].copy()) for name in ("kind", "view_deg", "cut_off", "hidden", "load")
    )
    same_day, any_day, like_view = wholes[:_WALKS].unflatten(1, (1 + WHOLES, 1, -1)).permute(1, 2, 0, 3)
    regions = parts[:_WALKS].unflatten(1, (len(REGIONS), -1)).transpose(0, 1)
    loaded, walking = (load / LOAD_SHARE).clamp(max=1), kind == WALKING
    clear = ((1 - hidden) * (1 - loaded))[:_WALKS].T
    seen, near = torch.ones(1, _WALKS), torch.exp(-((torch.cdist(view[:_WALKS], view[:_WALKS]) / _NEAR_DEG) ** 2))
    _, views, cuts, faults = facts[walking].tensor_split(FACTS, dim=1)
    return torch.stack(
        [
            0.6 * _contrast(same_day, _OWN_DAY, seen, _SHARPNESS),
            _contrast(any_day, _OTHER_DAY + 0.3 * _OWN_DAY, seen, _SHARPNESS),
            _contrast(like_view, _OTHER_DAY + 0.2 * _OWN_DAY, seen, _SHARPNESS, near + 0.01),
            _contrast(regions, _OWN_DAY + 0.4 * _OTHER_DAY, clear, _PART_SHARPNESS),
            2 * functional.cross_entropy(facts[:, :3], kind, torch.tensor([1.0, 3, 3]), label_smoothing=0.001),
            functional.smooth_l1_loss(views, view[walking] / VIEW_UNIT_DEG, beta=0.2),
            2 * functional.smooth_l1_loss(cuts[:, 0], cut_off[walking] / CUT_OFF_UNIT, beta=0.1),
            2 * functional.binary_cross_entropy_with_logits(faults, torch.cat([hidden, loaded], 1)[walking]),
        ]
    )


def _contrast(vectors: Tensor, pairs: Tensor, clear: Tensor, sharpness: float, near: Tensor = _ALL) -> Tensor:
    """How badly a walk finds each other walk of its person among strangers' walks, weighted by `pairs` (EACH, EACH).

    `vectors` is (heads, walks, size), and `clear` (heads, walks) says how much each one counts, and `near`
    (walks, walks) each pair.
    """
    units = functional.normalize(vectors, dim=2)
    strangers = ((sharpness * units @ units.mT).exp() * ((1 - _SAME_PERSON) * near)).sum(dim=2).log()
    own, clear = units.unflatten(1, (PEOPLE, EACH)), clear.unflatten(1, (PEOPLE, EACH))
    misses = functional.softplus(strangers.unflatten(1, (PEOPLE, EACH, 1)) - sharpness * own @ own.mT)
    own_near = near.reshape(PEOPLE, EACH, PEOPLE, EACH).diagonal(dim1=0, dim2=2).permute(2, 0, 1)
    weights = pairs * own_near * clear[..., None] * clear[..., None, :]
    return (misses * weights).sum() / weights.sum()


def _muon_step(weight: Tensor, gradient: Tensor, momentum: Tensor, rate: float) -> None:
    """A step whose singular values are all about equal, by Newton-Schulz iteration."""
    momentum.lerp_(gradient, 1 - _MOMENTUM)
    step = gradient.lerp(momentum, _MOMENTUM).bfloat16()
    step = step.flatten(1) if step.ndim == 4 else step
    tall = step.shape[-2] > step.shape[-1]
    step = step.mT if tall else step
    step = step / (step.norm(dim=(-2, -1), keepdim=True) + 1e-7)
    for _ in range(4):
        square = step @ step.mT
        step = 3.4445 * step + (2.0315 * square @ square - 4.775 * square) @ step
    weight.mul_(1 - rate * _DECAY).add_((step.mT if tall else step).reshape(weight.shape), alpha=-rate)
