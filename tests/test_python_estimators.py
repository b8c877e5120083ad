"""The scikit-learn, PyOD and river faces of the package."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pyod.models.knn import KNN
from pyod.models.lof import LOF
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import trodden


def arcs(bulges, seed=1, shift=0):
    random, x = np.random.default_rng(seed), np.linspace(0, 5000, 40)
    return [
        np.column_stack([x + shift, bulge * np.sin(x / 5000 * np.pi)]) + random.normal(0, 10, (40, 2))
        for bulge in bulges
    ]


def test_mipo_gives_the_hand_worked_row_and_keeps_its_frame_for_new_trips():
    trip = np.array([[-5, 0], [0, 8], [5, 0]])
    mipo = trodden.MiPo(3, features="standard", coordinates="planar")
    assert mipo.fit_transform([trip]).tolist() == [[5, 8, 5, 3, 0]]
    assert mipo.get_feature_names_out().tolist() == [
        "distance_1",
        "distance_2",
        "distance_3",
        "count_left",
        "count_right",
    ]
    # Measured from the middle that it has learned, and not from this trip's own.
    assert pickle.loads(pickle.dumps(mipo)).transform([[[0, -2], [0, -4]]]).tolist() == [[5, 3, 5, 0, 2]]


def test_mipo_agrees_with_the_features_command_and_works_in_a_search():
    lines = arcs([500] * 30 + [900] * 30)
    table = trodden.MiPo(features="paper").set_output(transform="pandas").fit_transform(lines)
    expected = trodden.features(lines, features="paper", single_group=True).to_pandas()
    np.testing.assert_allclose(table, expected[table.columns], atol=1e-6)
    search = GridSearchCV(make_pipeline(trodden.MiPo(), KNeighborsClassifier()), {"mipo__bins": [4, 8]}, cv=3)
    assert search.fit(lines, [0] * 30 + [1] * 30).best_score_ == 1


@pytest.mark.parametrize(
    ("lines", "words"), [([np.zeros((3, 3))], "shape"), ([[[0, np.nan]]], "NaN"), ([], "enough trips")]
)
def test_mipo_refuses_what_is_no_list_of_lines(lines, words):
    with pytest.raises(ValueError, match=words):
        trodden.MiPo().fit(lines)
    with pytest.raises(NotFittedError):
        trodden.MiPo().transform(lines)


@pytest.mark.parametrize(("name", "reference"), [("knn", KNN(n_neighbors=7)), ("lof", LOF(n_neighbors=7))])
def test_a_detector_on_arrays_agrees_with_pyod(name, reference):
    old, new = np.random.default_rng(1).normal(size=(2, 200, 5))
    ours = pickle.loads(
        pickle.dumps(trodden.Detector(name, neighbours=7, contamination=0.1).fit(np.asfortranarray(old)))
    )
    reference.fit(old)
    np.testing.assert_allclose(ours.decision_scores_, reference.decision_scores_, rtol=1e-8)
    np.testing.assert_allclose(ours.decision_function(new), reference.decision_function(new), rtol=1e-8)
    assert (ours.labels_ == reference.labels_).all()
    assert (ours.predict(new) == reference.predict(new)).all()


def test_a_trip_detector_and_the_command_line_share_their_model_file(cli, fleet):
    fixes = pl.from_arrow(fleet)
    fixes.write_csv("fleet.csv")
    detector = trodden.TripDetector(either_direction=True).fit(fixes)
    detector.save("python.model")
    own = pl.read_csv(
        io.StringIO(cli("outliers", "fleet.csv", "--either-direction", "--save-model", "cli.model"))
    )
    assert pl.read_csv(io.StringIO(cli("outliers", "fleet.csv", "--model", "python.model"))).equals(own)

    own = trodden.trips(fixes).select("trip").join(own, on="trip", maintain_order="left")
    np.testing.assert_allclose(detector.decision_scores_, own["score"], atol=1e-6)
    assert detector.labels_.tolist() == own["flagged"].to_list()
    for copy in (
        trodden.TripDetector.load("cli.model"),
        pickle.loads(pickle.dumps(detector)),
        clone(detector).fit(fixes),
    ):
        assert (copy.decision_function(fixes) == detector.decision_scores_).all()
        assert (copy.predict(fixes) == detector.labels_).all()


def test_new_lines_are_scored_in_their_order_and_one_with_no_peers_says_so():
    detector = trodden.TripDetector(contamination=0.02).fit(arcs([500] * 100))
    assert detector.labels_.sum() == 2
    new = [*arcs([500], 2), np.full((4, 2), np.nan), *arcs([1500], 2), *arcs([500], 2, shift=90_000)]
    assert np.isnan(detector.decision_function(new)).tolist() == [False, True, False, True]
    assert detector.predict(new).tolist() == [0, 0, 1, 0]
    assert detector.explain(new)["kind"].to_pylist() == [None, "detour", "group outlier"]


def test_a_learned_trip_keeps_its_score_whatever_its_place_in_the_list():
    lines = arcs([500] * 50)
    detector = trodden.TripDetector().fit(pd.Series(lines))
    assert (detector.decision_function(lines[::-1])[::-1] == detector.decision_scores_).all()


def test_a_stream_clusterer_warns_of_objects_that_come_one_after_another(fleet):
    first, second = pl.from_arrow(fleet).partition_by("object")[:2]
    clusterer = trodden.StreamClusterer()
    clusterer.learn_many(first)
    with pytest.warns(UserWarning, match="too late"):
        clusterer.learn_many(second)


def test_any_pyod_detector_takes_the_place_of_ours_in_each_group():
    lines = [*arcs([500] * 60 + [900]), *arcs([-300] * 40 + [0], shift=90_000)]
    theirs = trodden.TripDetector(LOF(n_neighbors=15), features="paper", bins=9).fit(lines)
    ours = trodden.outliers(lines, detector="lof", features="paper", bins=9).sort_by("trip")
    np.testing.assert_allclose(theirs.decision_scores_, ours["score"], atol=1e-4)
    assert theirs.labels_.tolist() == ours["flagged"].to_pylist()
    assert pickle.loads(pickle.dumps(theirs)).predict(arcs([500, 2000], 2)).tolist() == [0, 1]
    with pytest.raises(TypeError, match="pickle"):
        theirs.save("never.model")


def test_a_stream_clusterer_gives_the_corridors_of_a_whole_table_however_it_is_fed(fleet):
    options = {"radius": "80m", "life": "1h", "gap": "1min", "max_speed": "off"}
    fixes = fleet.to_pandas()
    expected = trodden.corridors(fixes, **options)

    clusterer = trodden.StreamClusterer(**options)
    for fix in fixes[:5000].to_dict("records"):
        clusterer.learn_one(fix)
    assert clusterer.corridors().num_rows > 0
    clusterer.learn_one(fixes.iloc[5000].to_dict())
    clusterer = pickle.loads(pickle.dumps(clusterer))
    clusterer.learn_many(fixes[5001:].sample(frac=1, random_state=1)[fixes.columns[::-1]])
    pd.testing.assert_frame_equal(clusterer.corridors(), expected)

    clusterer.learn_one(fixes.iloc[0].to_dict())
    clusterer.learn_one({"object": "cab-1"})
    summary = clusterer.summary()
    assert (summary["rows_read"], summary["rows_dropped"]["late"]) == (len(fixes) + 2, 1)
