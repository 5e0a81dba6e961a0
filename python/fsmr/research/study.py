"""One run of one paper: its output folder, which holds each network and each result as soon as it is finished."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn

from ..dsp.arrays import Indices
from ..errors import FsmrError
from ..training.loop import best_device
from .budgets import Budget
from .frames import Dataset
from .networks import Run
from .scores import Summary, Test

RESULTS = "results.json"
Network = TypeVar("Network", bound=nn.Module)


class Study:
    """Whatever the folder holds already is not done again, so the same command resumes a run or redraws it."""

    def __init__(self, paper: str, budget: Budget, dataset: Dataset, seed: int, output: Path) -> None:
        self.output, self.seed, self._started = output, seed, time.monotonic()
        settings = {"paper": paper, "data": dataset.description, "budget": asdict(budget), "seed": seed}
        self.results: dict[str, Any] = settings | {"training": {}, "methods": {}}
        if (path := output / RESULTS).exists():
            self.results = _resumed(path, settings)

    def trained(
        self, name: str, steps: int, batch: int, build: Callable[[], Network], train: Callable[[Network, Run], object]
    ) -> Network:
        """The network of this name, trained now if need be. `batch` is the windows of a step, for the record."""
        path = self.output / "networks" / f"{_slug(name)}.weights"
        checkpoint = path.with_suffix(".checkpoint")
        torch.manual_seed(self.seed)
        network = build()
        if name in self.results["training"] and path.exists():
            try:
                network.load_state_dict(torch.load(path, map_location="cpu", weights_only=True))
            except Exception as error:  # torch has no base class for its errors
                raise FsmrError(f"{path}: damaged, or of another release; delete it to train it again") from error
            return network.eval()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._save()  # so that only a run with these settings takes up the checkpoint
        self._say(f"training {name}")
        train(network, Run(steps, self.seed, name, checkpoint))
        torch.save(network.state_dict(), path)
        self.results["training"][name] = {"steps": steps, "batch": batch, "device": device_name()}
        self._save()
        checkpoint.unlink(missing_ok=True)
        return network

    def measure(self, method: str, test: Test, summary: Summary, run: Callable[[], Indices]) -> None:
        known = self.results["methods"].get(method, {})
        if not known.keys() >= set(test.settings):
            self._say(f"testing {method}: {test.settings[0]}")
            torch.manual_seed(self.seed)
            scores = summary.scores(test, run())
            self.results["methods"][method] = known | {
                key: each | {"device": device_name()} for key, each in scores.items()
            }
            self._save()

    def keep(self, key: str, compute: Callable[[], Any]) -> None:
        """Any other result, as plain data."""
        if key not in self.results:
            self._say(f"measuring {key}")
            torch.manual_seed(self.seed)
            self.results[key] = compute()
            self._save()

    def forget_if_changed(self, method: str, digest: str) -> None:
        """Test a method again if the backbone that it stands for is no longer the one that was tested."""
        if self.results.setdefault("digests", {}).get(method) != digest:
            self.results["digests"][method] = digest
            self.results["methods"].pop(method, None)

    def _say(self, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        print(f"{minutes:3}:{seconds:02}  {text}", file=sys.stderr, flush=True)

    def _save(self) -> None:
        partial = self.output / f"{RESULTS}.part"
        partial.write_text(json.dumps(self.results, allow_nan=False))
        partial.replace(self.output / RESULTS)


def device_name() -> str:
    return str(torch.cuda.get_device_name()) if best_device() == "cuda" else "CPU"


def _resumed(path: Path, settings: dict[str, Any]) -> dict[str, Any]:
    try:
        results = json.loads(path.read_bytes())
        changed = [key for key in settings if results[key] != settings[key]]
    except (ValueError, KeyError, TypeError) as error:
        raise FsmrError(f"{path}: not the results of fsmr reproduce; choose another folder with --output") from error
    if changed:
        raise FsmrError(
            f"{path}: holds a run that differs in {' and '.join(changed)}; "
            "repeat its options to resume it, or choose another folder with --output"
        )
    return dict(results)


def _slug(name: str) -> str:
    return "-".join("".join(c if c.isalnum() else " " for c in name.lower()).split())
