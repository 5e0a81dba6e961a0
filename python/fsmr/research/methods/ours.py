"""gr-fsmr's own rows: its recipe trained on a paper's auxiliary classes alone, and the shipped backbone."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...dsp.arrays import Indices
from ...dsp.conditioning.layout import FRONT_END
from ...dsp.windows import WINDOW
from ...recognition.backbone import Backbone, load_backbone
from ...recognition.card import Archive, Card
from ...training.data import Labelled
from ...training.integer import IntegerNetwork
from ...training.network import CLASS_SIZE, TRANSMITTER_SIZE
from ...training.objective import Objective
from ...training.recipe import Recipe, train_network
from ...training.twin import onnx_twin
from ..frames import Frames
from ..networks import Run
from ..scores import Summary, Test
from ..study import Study
from .hybrid import hybrid

WITHHELD, SHIPPED = "Ours (classes withheld)", "Ours (shipped; has seen these classes)"
BATCH, REUSE = 256, 2


def withheld(study: Study, name: str, labels: tuple[str, ...], frames: Callable[[], Frames], seen: int) -> Backbone:
    """Trained on a paper's frames, with no generator, until it has `seen` as many windows as the paper's network."""
    recipe = Recipe(steps=max(seen // BATCH, 1), batch=BATCH, reuse=REUSE, labelled_share=1.0, seed=study.seed)

    def train(objective: Objective, run: Run) -> None:
        given = frames()
        labelled = Labelled(given.windows, np.array(given.labels)[given.targets])
        objective.load_state_dict(train_network(recipe, labelled, run.checkpoint, workers=0).state_dict())

    trained = study.trained(name, recipe.steps, BATCH, lambda: Objective(sorted(labels)), train)
    # In 8 bits, as the shipped one runs. It is not calibrated, because calibration would show it every class.
    card = Card(front_end=FRONT_END, window=WINDOW, size=CLASS_SIZE + TRANSMITTER_SIZE, class_size=CLASS_SIZE)
    return Backbone(Archive(b"", card, onnx_twin(IntegerNetwork(trained.network))), "onnx")


def measure(study: Study, test: Test, summary: Summary, trained: Backbone, head: str) -> None:
    """Both rows, with one of the product's heads on the class part of the embedding, which ranks modulations."""
    shipped = load_backbone()
    study.forget_if_changed(SHIPPED, shipped.digest)
    for name, backbone in ((WITHHELD, trained), (SHIPPED, shipped)):
        study.measure(name, test, summary, partial(_answer, backbone, head, test))


def _answer(backbone: Backbone, head: str, test: Test) -> Indices:
    return hybrid(head, backbone.embed(test.windows)[:, backbone.class_part], test.episodes)
