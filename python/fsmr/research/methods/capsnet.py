"""AMR-CapsNet: a capsule network with routing by agreement, which learns from the support alone."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from ...dsp.arrays import Indices, Samples
from ...dsp.windows import WINDOW
from ..episodes import Episodes
from .scratch import from_scratch

LAYERS = ((2, 64, 2), (64, 64, 4), (64, 32, 4))  # inputs, outputs and stride; the last makes the primary capsules
PRIMARY_SIZE, CLASS_SIZE, ROUNDS = 8, 16, 3
PRIMARIES = WINDOW // (2 * 4 * 4) * 32 // PRIMARY_SIZE
PRESENT, ABSENT, ABSENT_WEIGHT = 0.9, 0.1, 0.5  # the margins on a class capsule's length


def squash(vectors: Tensor) -> Tensor:
    """Keep each direction, and turn a length s into s² / (1 + s²)."""
    length = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    return vectors * length / (1 + length * length)


def route(votes: Tensor, rounds: int = ROUNDS) -> Tensor:
    """From each primary capsule's vote for each class, (n, primaries, way, size), to class capsules, (n, way, size)."""
    agreement = torch.zeros_like(votes[..., :1])
    for _ in range(rounds):
        capsules = squash((agreement.softmax(2) * votes).sum(1))
        agreement = agreement + (votes * capsules[:, None]).sum(3, keepdim=True)
    return capsules


def margin_loss(lengths: Tensor, targets: Tensor) -> Tensor:
    right = one_hot(targets, lengths.shape[1])
    missing, spurious = (PRESENT - lengths).relu().square(), (lengths - ABSENT).relu().square()
    return (right * missing + ABSENT_WEIGHT * (1 - right) * spurious).sum(1).mean()


class CapsNet(nn.Module):
    """Gives the length of each class's capsule."""

    def __init__(self, way: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        for inputs, outputs, stride in LAYERS:
            self.convolutions.extend([nn.Conv2d(inputs, outputs, (1, 9), (1, stride), (0, 4)), nn.ReLU()])
        del self.convolutions[-1]  # squashing is the capsules' own non-linearity
        self.transforms = nn.Parameter(0.1 * torch.randn(PRIMARIES, PRIMARY_SIZE, way * CLASS_SIZE))

    def forward(self, windows: Tensor) -> Tensor:
        primaries = squash(self.convolutions(windows).movedim(1, -1).reshape(len(windows), PRIMARIES, -1).float())
        votes = torch.einsum("npi,pio->npo", primaries, self.transforms).float().unflatten(2, (-1, CLASS_SIZE))
        return torch.linalg.vector_norm(route(votes), dim=-1)


def capsnet(windows: Samples, episodes: Episodes) -> Indices:
    return from_scratch(CapsNet, windows, episodes, margin_loss)
