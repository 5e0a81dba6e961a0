"""Hybrid transfer learning (HTL; its section 3.3): a frozen extractor, and one of the product's heads."""

import numpy as np

from ...dsp.arrays import Floats, Indices
from ...recognition.heads import Head, fit_head
from ..episodes import Episodes

CLASSIFIERS = {"HTL (DT)": "tree", "HTL (RF)": "forest", "HTL (SVM)": "svm", "HTL (KNN)": "knn"}


def fit_classifier(head: str, features: Floats, targets: Indices) -> Head:
    if head != "knn":
        return fit_head(head, features, targets)
    # The product's KNN takes the largest product. With one more column that is the smallest Euclidean distance,
    # whatever the features' lengths: -|x - f|² / 2 = x·f - |f|² / 2, less a term that is the same for every f.
    nearest = fit_head(head, np.column_stack([features, -(features**2).sum(axis=1) / 2]), targets)
    return lambda queries: nearest(np.column_stack([queries, np.ones(len(queries), np.float32)]))


def hybrid(head: str, features: Floats, episodes: Episodes) -> Indices:
    named = np.empty_like(episodes.query)
    for answers, support, query in zip(named, episodes.support, episodes.query, strict=True):
        classifier = fit_classifier(head, features[support.ravel()], episodes.support_targets)
        answers.flat = classifier(features[query.ravel()]).argmax(axis=1)
    return named
