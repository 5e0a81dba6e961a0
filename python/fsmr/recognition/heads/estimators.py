"""What the heads from scikit-learn share."""

import warnings
from typing import Any

import numpy as np

from ...dsp.arrays import Floats, Indices
from . import Head

_DOUBT = 0.02  # added to a tree's vote shares: fitted to a handful of examples, they are never as sure as they say


def fitted(model: Any, features: Floats, targets: Indices) -> Any:
    with warnings.catch_warnings():
        # With one example a label, scikit-learn suspects a regression problem.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return model.fit(features, targets)


def voting(model: Any) -> Head:
    doubt = _DOUBT / model.n_classes_
    return lambda features: np.log(model.predict_proba(features) + doubt).astype(np.float32)
