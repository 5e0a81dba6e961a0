"""Training and running the papers' networks, on CUDA where there is one. All take I and Q as (n, 2, 1, 1024)."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..dsp.arrays import Floats, Indices, Samples
from ..recognition.torchscript import torchscript
from ..training.loop import best_device, fit, mixed_precision
from .episodes import Episodes, draw_episodes
from .frames import Frames

LEARNING_RATE, DECAY, STAGES = 1e-3, 0.8, 5  # HTL's section 5.1: times 0.8 after every 10 of 50 epochs
_BATCH = 128  # windows, when only running a network


@dataclass(frozen=True)
class Run:
    """One training run. Without a title it is silent, and without a checkpoint it cannot resume."""

    steps: int
    seed: int = 0
    title: str = ""
    checkpoint: Path | None = None
    learning_rate: float = LEARNING_RATE

    def rate_factor(self, step: int) -> float:
        return float(DECAY ** (STAGES * step // self.steps))

    def minimise(self, model: nn.Module, loss: Callable[[int], Tensor]) -> None:
        """With Adam. Everything that `loss` reads is on the device already, so that no step waits for a copy."""
        device = best_device()
        model.to(device, memory_format=torch.channels_last)
        optimizer = torch.optim.Adam(model.parameters(), self.learning_rate, foreach=True)

        def mixed(step: int) -> Tensor:
            with mixed_precision(device):
                return loss(step)

        fit(model, mixed, self.steps, optimizer, self.rate_factor, self.checkpoint, title=self.title)


def on_device(array: np.ndarray) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(best_device())


class Windows:
    """Complex windows on the device. Indexing with rows of any shape gives (*shape, 2, 1, 1024)."""

    def __init__(self, windows: Samples) -> None:
        self._pairs = on_device(windows.view(np.float32).reshape(len(windows), 1, -1, 2))

    def __getitem__(self, rows: Tensor | slice) -> Tensor:
        return self._pairs[rows].movedim(-1, -3)


@torch.no_grad()
def apply(model: nn.Module, windows: Samples) -> Floats:
    """The outputs of a trained network for each window."""
    model.to(best_device(), memory_format=torch.channels_last).eval()
    held = Windows(windows)
    return torch.cat([model(held[at : at + _BATCH]) for at in range(0, len(windows), _BATCH)]).cpu().numpy()


def train_classifier(model: nn.Module, frames: Frames, batch: int, run: Run) -> None:
    """Cross-entropy on mini-batches, in a new order each epoch: HTL's equation 6."""
    rng, count, needed = np.random.default_rng(run.seed), len(frames.windows), run.steps * batch
    order = np.concatenate([rng.permutation(count) for _ in range(-(-needed // count))])[:needed]
    batches, windows, targets = on_device(order.reshape(-1, batch)), Windows(frames.windows), on_device(frames.targets)
    run.minimise(model, lambda step: cross_entropy(model(windows[batches[step]]), targets[batches[step]]))


class MetaLearner(nn.Module):
    """Maps support, (way, shot, 2, 1, 1024), and queries, (n, 2, 1, 1024), to log-odds, (n, way)."""

    def loss(self, support: Tensor, queries: Tensor, targets: Tensor, clean: Tensor) -> Tensor:
        """`clean` is each class's mean window at the highest SNR, for methods that reconstruct."""
        return cross_entropy(self(support, queries), targets)


def train_on_episodes(model: MetaLearner, frames: Frames, way: int, shot: int, queries: int, run: Run) -> None:
    """One episode a step, each of whose windows may have any SNR."""
    cells = frames.cells
    episodes = draw_episodes(
        np.random.default_rng(run.seed), cells.reshape(len(cells), 1, -1), run.steps, way, shot, queries
    )
    windows, clean = Windows(frames.windows), Windows(frames.windows[cells[:, -1]].mean(axis=1))
    classes, support, query = (on_device(each) for each in (episodes.classes, episodes.support, episodes.query))
    targets = on_device(episodes.query_targets)

    def loss(step: int) -> Tensor:
        return model.loss(windows[support[step]], windows[query[step].flatten()], targets, clean[classes[step]])

    run.minimise(model, loss)


@torch.no_grad()
def answer(model: MetaLearner, windows: Samples, episodes: Episodes) -> Indices:
    model.to(best_device(), memory_format=torch.channels_last).eval()
    held, support, query = Windows(windows), on_device(episodes.support), on_device(episodes.query)
    named = [model(held[given], held[asked.flatten()]).argmax(1) for given, asked in zip(support, query, strict=True)]
    return torch.stack(named).cpu().numpy().reshape(episodes.query.shape)


def save_backbone(module: nn.Module, path: Path, **methods: tuple[Tensor, ...]) -> None:
    """As a plain TorchScript module, which the blocks take. `methods` holds example inputs for each method."""
    with torchscript(), torch.no_grad():
        partial = path.with_name(path.name + ".part")
        torch.jit.trace_module(module.cpu().eval(), methods).save(str(partial))
    partial.replace(path)
