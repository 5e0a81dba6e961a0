"""Transfer learning (TL; HTL's section 3.2): a frozen extractor, and a new dense layer for each episode."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...dsp.arrays import Floats, Indices
from ..episodes import Episodes
from ..networks import Run, on_device
from .scratch import EPOCHS


class DenseLayers(nn.Module):
    """One layer for each episode, started like `nn.Linear`. Adam treats each weight alone, so they learn apart."""

    def __init__(self, count: int, size: int, way: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(count, size, way).uniform_(-1, 1) / size**0.5)
        self.bias = nn.Parameter(torch.empty(count, 1, way).uniform_(-1, 1) / size**0.5)

    def forward(self, features: Tensor) -> Tensor:
        """(episodes, n, size) to (episodes, n, way)."""
        return features @ self.weight + self.bias

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        """The sum over the episodes of the bracket in equation 8."""
        return cross_entropy(self(features).flatten(0, 1), targets.repeat(len(features))) * len(features)


def fine_tune(features: Floats, episodes: Episodes, run: Run | None = None) -> Indices:
    support, query = (on_device(features[rows]).flatten(1, 2) for rows in (episodes.support, episodes.query))
    layers, targets = DenseLayers(len(episodes), features.shape[1], episodes.way), on_device(episodes.support_targets)
    (run or Run(EPOCHS)).minimise(layers, lambda step: layers.loss(support, targets))
    return layers(query).argmax(2).cpu().numpy().reshape(episodes.query.shape)
