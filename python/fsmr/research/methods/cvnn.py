"""AMR-CVNN: MCRN-CR's encoder with a classifier, trained on the source classes and fine-tuned on the support."""

from torch import nn

from ...dsp.arrays import Indices, Samples
from ..episodes import Episodes
from ..networks import Run, apply
from .complex_layers import WIDTH, PooledEncoder
from .transfer import fine_tune

# The paper gives no settings. HTL's 50 steps at 0.001 move a weight by 0.04 at most, less than its random start.
FINE_TUNING = Run(steps=100, learning_rate=0.03)


def cvnn_classifier(classes: int) -> nn.Sequential:
    return nn.Sequential(PooledEncoder(), nn.Linear(WIDTH, classes))


def cvnn(pretrained: nn.Sequential, windows: Samples, episodes: Episodes) -> Indices:
    return fine_tune(apply(pretrained[0], windows), episodes, FINE_TUNING)
