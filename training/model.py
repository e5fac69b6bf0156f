"""The network: convolutions over the stride pictures, a feature for each region, and heads on those."""

import torch
from torch import Tensor, nn

from gaitprint.motion.network import PART_SIZE, REGIONS, WHOLE_SIZE, WHOLES
from gaitprint.motion.registration import COLUMNS, ROWS
from gaitprint.motion.stride_pictures import ORDERS

_REGION_WIDTH, _CONTEXT_WIDTH, _DROPPED = 128, 32, 0.08
_WHOLES_SIZE = (1 + WHOLES) * WHOLE_SIZE
# Brings every harmonic to about the same range.
_GAINS = torch.tensor([1, 2, 1.5, 3, 2.5])[ORDERS]


def _convolution(before: int, after: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True))


def _dense(before: int, after: int) -> nn.Module:
    return nn.Sequential(nn.Linear(before, after, bias=False), nn.BatchNorm1d(after), nn.ReLU(True))


class _Dropout(nn.Module):
    """Drops the same features from every eighth walk, as drawing a number for each would take longer than the layer."""

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return features
        kept = (torch.rand(8, *features.shape[1:]) > _DROPPED) / (1 - _DROPPED)
        return (features.unflatten(0, (-1, 8)) * kept.to(features.dtype)).flatten(0, 1)


class _ByRegion(nn.Module):
    """A linear layer with weights of its own for each region: (walks, regions, before) to (walks, regions * after)."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(len(REGIONS), before, after) / (3 * before) ** 0.5)

    def forward(self, regions: Tensor) -> Tensor:
        return (regions.transpose(0, 1) @ self.weight).transpose(0, 1).flatten(1)


class GaitNetwork(nn.Module):
    """From stride pictures (walks, 9, ROWS, COLUMNS) to the outputs that docs/network.md lists."""

    def __init__(self, fine: int = 64, coarse: int = 96, width: int = 512) -> None:
        super().__init__()
        count = len(REGIONS)
        self.patches = nn.Conv2d(len(ORDERS), fine, 4, 4, bias=False)
        self.patches.weight.data *= _GAINS[:, None, None]
        self.places = nn.Parameter(torch.zeros(1, fine, ROWS // 4, COLUMNS // 4))
        self.start = nn.Sequential(nn.BatchNorm2d(fine), nn.ReLU(True))
        self.fine, self.halve = _convolution(fine, fine), _convolution(fine, coarse, 2)
        self.coarse = nn.Sequential(_convolution(coarse, coarse), _convolution(coarse, coarse))
        self.regions = nn.Sequential(
            _ByRegion(coarse * COLUMNS // 8, _REGION_WIDTH), nn.BatchNorm1d(count * _REGION_WIDTH), nn.ReLU(True)
        )
        self.whole = _dense(count * _REGION_WIDTH, width)
        self.deeper = nn.Sequential(_dense(width, width), _dense(width, width))
        self.drop = _Dropout()
        self.context = _dense(width, _CONTEXT_WIDTH)
        self.within = nn.Sequential(
            _ByRegion(_REGION_WIDTH + _CONTEXT_WIDTH, _REGION_WIDTH),
            nn.BatchNorm1d(count * _REGION_WIDTH),
            nn.ReLU(True),
        )
        self.parts = nn.Sequential(_ByRegion(_REGION_WIDTH, PART_SIZE), nn.BatchNorm1d(count * PART_SIZE, affine=False))
        self.wholes = nn.Sequential(
            nn.Linear(width, _WHOLES_SIZE, bias=False), nn.BatchNorm1d(_WHOLES_SIZE, affine=False)
        )
        self.facts = nn.Sequential(_dense(count * _REGION_WIDTH, 128), nn.Linear(128, 6 + 2 * count))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        patches = self.patches(pictures)
        cells = self.start(patches + self.places.to(patches.dtype))
        cells = self.halve(cells + self.fine(cells))
        regions = self.regions(self.drop((cells + self.coarse(cells)).permute(0, 2, 3, 1).flatten(2)))
        whole = self.whole(self.drop(regions))
        whole = whole + self.deeper(whole)
        # A region learns of the rest, such as the view, only through a few numbers, so that it stays a region.
        context = torch.stack([self.context(whole)] * len(REGIONS), dim=1)
        within = self.within(torch.cat([regions.reshape(-1, len(REGIONS), _REGION_WIDTH), context], dim=2))
        return self.wholes(whole), self.parts(within.reshape(-1, len(REGIONS), _REGION_WIDTH)), self.facts(regions)
