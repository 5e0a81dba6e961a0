"""The experiments of the HTL paper's section 5."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import torch
from torch import nn

from ..dsp.arrays import Floats, Indices, Samples
from ..dsp.windows import WINDOW, replicate
from ..recognition.backbone import Backbone
from .budgets import HtlBudget
from .episodes import Episodes, compact, draw_episodes
from .frames import Dataset, Frames, load_frames
from .latency import inference_times
from .methods import ours
from .methods.hybrid import CLASSIFIERS, hybrid
from .methods.prototypical import Prototypical
from .methods.scratch import from_scratch, learn_support
from .methods.transfer import fine_tune
from .networks import Run, apply, save_backbone, train_classifier, train_on_episodes
from .resnet import EMBEDDING, resnet
from .scores import Summary, Test
from .study import Study

SNRS_DB = tuple(range(-10, 21, 2))
SUMMARY = Summary(ranges_db=((8, 20),), confusion_snrs_db=(-2, 6))
WAY, SHOT, TRAINING_SHARE = 5, 5, 0.8
LEAST_FRAMES = 20  # of a class at one SNR: four fifths of them fill the largest training episode
PADDINGS = tuple((length, padding) for padding in ("replication", "zero") for length in (64, 256))
_PICTURED = 60  # windows of each class in a t-SNE plot


@dataclass(frozen=True)
class Split:
    name: str
    auxiliary: tuple[str, ...]
    few_shot: tuple[str, ...]


FIRST = Split(
    "first split",
    ("4ASK", "BPSK", "8PSK", "32PSK", "32APSK", "64APSK", "128APSK", "64QAM", "AM-SSB-WC", "AM-DSB-WC", "FM", "GMSK"),
    ("OOK", "8ASK", "QPSK", "256QAM", "AM-DSB-SC"),
)
SECOND = Split(
    "second split",
    ("OOK", "8ASK", "QPSK", "16PSK", "16APSK", "16QAM", "32QAM", "128QAM", "256QAM"),
    ("4ASK", "BPSK", "8PSK", "AM-SSB-WC", "AM-DSB-WC"),
)


def classifier(classes: int) -> nn.Sequential:
    """Equation 7: the extractor, then one dense layer."""
    return nn.Sequential(resnet(), nn.Linear(EMBEDDING, classes))


def shorten(windows: Samples, length: int, padding: str) -> Samples:
    """Keep each window's start, and pad it again (section 5.3.2)."""
    short = windows[:, :length]
    return replicate(short) if padding == "replication" else np.pad(short, ((0, 0), (0, WINDOW - length)))


def draw_test(frames: Frames, shot: int, trials: int, seed: int, setting: str, short_too: bool = False) -> Test:
    """Support of any SNR, and one query for each class and SNR. `short_too` asks again with every short length."""
    drawn = draw_episodes(np.random.default_rng([seed, shot]), frames.cells, trials, WAY, shot, queries=1)
    windows, episodes = compact(frames.windows, drawn)
    snrs_db, paddings = np.broadcast_to(frames.snrs_db, episodes.query.shape), PADDINGS if short_too else ()
    query = np.concatenate([episodes.query + copy * len(windows) for copy in range(1 + len(paddings))], axis=2)
    windows = np.concatenate([windows, *(shorten(windows, *each) for each in paddings)])
    settings = (setting, *(f"length {length}, {padding} padding" for length, padding in paddings))
    return Test(windows, Episodes(episodes.classes, episodes.support, query), snrs_db, settings)


class Experiments:
    """Those on one split. Data are loaded, and networks trained, when they are first needed."""

    def __init__(self, study: Study, dataset: Dataset, budget: HtlBudget, split: Split) -> None:
        self._study, self._dataset, self._budget, self._split = study, dataset, budget, split
        self._each = dataset.available(split.auxiliary, SNRS_DB, budget.training_frames, LEAST_FRAMES)
        self._test_each = dataset.available(split.few_shot, SNRS_DB, budget.test_frames, LEAST_FRAMES)
        self._kept = int(TRAINING_SHARE * self._each)
        self._steps = budget.epochs * math.ceil(len(split.auxiliary) * len(SNRS_DB) * self._kept / budget.batch)

    @cached_property
    def training(self) -> Frames:
        return load_frames(self._dataset, self._split.auxiliary, SNRS_DB, range(self._kept))

    @cached_property
    def few_shot(self) -> Frames:
        return load_frames(self._dataset, self._split.few_shot, SNRS_DB, range(self._test_each))

    def pretrained(self) -> nn.Module:
        def train(model: nn.Module, run: Run) -> None:
            train_classifier(model, self.training, self._budget.batch, run)

        def held_out_accuracy() -> float:
            frames = load_frames(self._dataset, self._split.auxiliary, SNRS_DB, range(self._kept, self._each))
            return round(100 * float(np.mean(apply(model, frames.windows).argmax(axis=1) == frames.targets)), 2)

        name, build = f"ResNet, {self._split.name}", partial(classifier, len(self._split.auxiliary))
        model = self._study.trained(name, self._steps, self._budget.batch, build, train)
        self._study.keep(f"auxiliary accuracy, {self._split.name}", held_out_accuracy)
        return model[0]

    def meta_learned(self) -> nn.Module:
        """Section 5.4.1, with episodes of about one batch."""
        queries = max(round(self._budget.batch / WAY) - SHOT, 1)

        def train(model: Prototypical, run: Run) -> None:
            train_on_episodes(model, self.training, WAY, SHOT, queries, run)

        name, batch = "ResNet as a prototypical network", WAY * (SHOT + queries)
        return self._study.trained(name, self._steps, batch, lambda: Prototypical(resnet()), train).extractor

    def withheld(self) -> Backbone:
        name, seen = f"Ours, {self._split.name}", self._steps * self._budget.batch
        return ours.withheld(self._study, name, self._split.auxiliary, lambda: self.training, seen)

    def test(self, setting: str, shot: int = SHOT, short_too: bool = False) -> Test:
        return draw_test(self.few_shot, shot, self._budget.trials, self._study.seed, setting, short_too)

    def compare(self, test: Test, extractor: nn.Module, withheld: Backbone) -> None:
        self.transfer(test, extractor)
        ours.measure(self._study, test, SUMMARY, withheld, "knn")
        first = test.first(self._budget.scratch_trials)
        self._study.measure("TFS", test, SUMMARY, lambda: from_scratch(classifier, test.windows, first))

    def transfer(self, test: Test, extractor: nn.Module) -> None:
        features = cache(lambda: apply(extractor, test.windows))

        def with_head(head: str) -> Indices:
            return hybrid(head, features(), test.episodes)

        self._study.measure("TL", test, SUMMARY, lambda: fine_tune(features(), test.episodes))
        for name, head in CLASSIFIERS.items():
            self._study.measure(name, test, SUMMARY, partial(with_head, head))


def reproduce(study: Study, dataset: Dataset, budget: HtlBudget) -> None:
    first, second = (Experiments(study, dataset, budget, split) for split in (FIRST, SECOND))
    extractor, meta_learned, second_extractor = first.pretrained(), first.meta_learned(), second.pretrained()
    save_backbone(extractor, study.output / "backbone.pt", forward=(torch.zeros(3, 2, 1, WINDOW),))
    withheld, second_withheld = first.withheld(), second.withheld()

    main = first.test("5-shot", short_too=True)
    first.compare(main, extractor, withheld)
    for shot in (1, 20):
        first.compare(first.test(f"{shot}-shot", shot), extractor, withheld)
    first.transfer(first.test("prototypical backbone"), meta_learned)
    second.compare(second.test(SECOND.name), second_extractor, second_withheld)
    study.keep("t-SNE", lambda: _pictures(first.few_shot, main, extractor, withheld, study.seed))
    study.keep("inference times", lambda: inference_times(extractor, withheld, main))


def _pictures(frames: Frames, test: Test, extractor: nn.Module, withheld: Backbone, seed: int) -> dict[str, object]:
    """Figures 4 and 5: for each extractor and SNR, points as (classes, windows, 2)."""
    from sklearn.manifold import TSNE

    support = test.windows[test.episodes.support[0].ravel()]
    scratch = learn_support(classifier(WAY), support, test.episodes.support_targets)[0]

    def points(embed: Callable[[Samples], Floats], snr_db: int) -> object:
        rows = frames.cells[:, SNRS_DB.index(snr_db), :_PICTURED]
        projection = TSNE(perplexity=min(30, rows.size / 4), random_state=seed)
        projected = projection.fit_transform(embed(frames.windows[rows.ravel()]))
        return projected.astype(float).round(1).reshape(*rows.shape, 2).tolist()

    embedders: dict[str, Callable[[Samples], Floats]] = {
        "TFS": partial(apply, scratch),
        "TL and HTL": partial(apply, extractor),
        ours.WITHHELD: withheld.embed,
    }
    return {
        name: {str(snr_db): points(embed, snr_db) for snr_db in SUMMARY.confusion_snrs_db}
        for name, embed in embedders.items()
    }
