"""A decision tree."""

from sklearn.tree import DecisionTreeClassifier

from ...dsp.arrays import Floats, Indices
from . import Head
from .estimators import fitted, voting


def fit(features: Floats, targets: Indices) -> Head:
    return voting(fitted(DecisionTreeClassifier(max_depth=5, max_features="log2", random_state=0), features, targets))
