"""One suite for every head."""

import numpy as np
import pytest
from gnuradio.fsmr import FsmrError, Library, Recognizer
from gnuradio.fsmr.recognition.heads import HEADS, fit_head
from gnuradio.fsmr.recognition.heads.relation import Relation
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

every_head = pytest.mark.parametrize("head", HEADS)


def clusters(labels, each, spread, seed):
    """Vectors of one length around centres that do not depend on the seed."""
    targets = np.repeat(np.arange(labels), each)
    centres = np.random.default_rng(0).normal(size=(labels, 24))
    points = centres[targets] + spread * np.random.default_rng(seed).normal(size=(len(targets), 24))
    return (4 * points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32), targets


@every_head
@pytest.mark.parametrize(("labels", "each"), [(1, 1), (1, 4), (2, 1), (2, 5), (5, 1), (5, 5)])
def test_head_separates_distinct_clusters(head, labels, each):
    queries, truth = clusters(labels, 10, 0.01, seed=2)
    odds = fit_head(head, *clusters(labels, each, 0.01, seed=1))(queries)
    assert odds.shape == (len(queries), labels)
    assert odds.dtype == np.float32
    assert np.isfinite(odds).all()
    assert np.mean(odds.argmax(axis=1) == truth) >= 0.9


@every_head
def test_head_is_repeatable_and_takes_rows_one_by_one(head):
    support, (queries, _) = clusters(4, 3, 1.0, seed=1), clusters(4, 2, 1.0, seed=2)
    together, again = fit_head(head, *support)(queries), fit_head(head, *support)
    np.testing.assert_allclose(np.concatenate([again(row[np.newaxis]) for row in queries]), together, atol=1e-4)


@every_head
@pytest.mark.filterwarnings("error")
def test_head_takes_many_labels_of_one_example_and_identical_examples(head):
    features, targets = clusters(30, 1, 0.1, seed=1)
    features[1] = features[0]
    assert np.isfinite(fit_head(head, features, targets)(features)).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("head", "reference"),
    [("knn", KNeighborsClassifier(n_neighbors=1, weights="distance")), ("prototype", NearestCentroid())],
)
def test_matrix_product_equals_scikit_learn(head, reference, seed):
    support, (queries, _) = clusters(7, 5, 2.0, seed + 1), clusters(7, 40, 2.0, seed + 10)
    expected = reference.fit(*support).predict(queries)
    np.testing.assert_array_equal(fit_head(head, *support)(queries).argmax(axis=1), expected)


def test_the_relation_head_needs_a_backbone_that_has_one():
    with pytest.raises(FsmrError, match="no learned head"):
        Recognizer(Library(), head="relation")


def test_the_relation_head_is_given_the_queries_and_each_labels_mean():
    head = Relation(lambda queries, means: queries - means.T, np.float32([[1], [3], [7]]), np.array([0, 0, 1]))
    np.testing.assert_array_equal(head(np.float32([[10], [20]])), [[8, 3], [18, 13]])


def test_unknown_head_is_refused_with_the_choices():
    with pytest.raises(FsmrError, match="knn, prototype, svm, tree, forest"):
        fit_head("boosting", *clusters(2, 1, 0.1, seed=1))
