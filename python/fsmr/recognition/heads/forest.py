"""A random forest."""

from sklearn.ensemble import RandomForestClassifier

from ...dsp.arrays import Floats, Indices
from . import Head
from .estimators import fitted, voting


def fit(features: Floats, targets: Indices) -> Head:
    return voting(fitted(RandomForestClassifier(max_features="log2", random_state=0), features, targets))
