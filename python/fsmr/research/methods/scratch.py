"""Training from scratch (TFS; HTL's section 3.1): a new network learns from each episode's support alone."""

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...dsp.arrays import Indices, Samples
from ..episodes import Episodes
from ..networks import Run, Windows, apply, on_device

EPOCHS = 50  # each is one step: the paper's batch of 1024 holds any support set

Loss = Callable[[Tensor, Tensor], Tensor]


def learn_support(model: nn.Module, support: Samples, targets: Indices, loss: Loss = cross_entropy) -> nn.Module:
    inputs, wanted = Windows(support)[:], on_device(targets)
    Run(EPOCHS).minimise(model, lambda step: loss(model(inputs), wanted))
    return model


def from_scratch(
    build: Callable[[int], nn.Module], windows: Samples, episodes: Episodes, loss: Loss = cross_entropy
) -> Indices:
    """`build` makes an untrained network with so many outputs."""
    named = np.empty_like(episodes.query)
    for answers, support, query in zip(named, episodes.support, episodes.query, strict=True):
        model = learn_support(build(episodes.way), windows[support.ravel()], episodes.support_targets, loss)
        answers.flat = apply(model, windows[query.ravel()]).argmax(axis=1)
    return named
