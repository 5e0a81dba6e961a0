"""A linear support vector machine."""

import numpy as np
from sklearn.svm import SVC

from ...dsp.arrays import Floats, Indices
from . import Head
from .estimators import fitted

_ODDS_A_VOTE = 3.0  # log-odds by which an SVM's winner leads a label that lost one more duel


def fit(features: Floats, targets: Indices) -> Head:
    model = fitted(SVC(kernel="linear", class_weight="balanced"), features, targets)

    def log_odds(features: Floats) -> Floats:
        votes = model.decision_function(features)
        both = np.stack([np.zeros_like(votes), votes], axis=1) if votes.ndim == 1 else votes
        return (_ODDS_A_VOTE * both).astype(np.float32)

    return log_odds
