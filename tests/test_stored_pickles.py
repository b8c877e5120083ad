"""Pickles of format 1 still open, and give what they gave when they were made.

Each holds a fitted estimator, simulated input that it has not seen, and its results for that input.
"""

import pickle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def stored(name):
    case = pickle.loads((Path(__file__).parent / "stored" / f"v1.{name}.pickle").read_bytes())
    return case["estimator"], case["input"], case["expected"]


def copies(estimator):
    """As it was stored, and after a pass through the current format."""
    return estimator, pickle.loads(pickle.dumps(estimator))


def test_mipo_gives_its_features():
    mipo, lines, expected = stored("mipo")
    for copy in copies(mipo):
        np.testing.assert_allclose(copy.transform(lines), expected["rows"], rtol=1e-6)
        assert copy.get_feature_names_out().tolist() == expected["names"]


@pytest.mark.parametrize("name", ["detector", "trip_detector", "trip_detector_lof"])
def test_a_detector_gives_its_scores_and_labels(name):
    detector, data, expected = stored(name)
    for copy in copies(detector):
        np.testing.assert_allclose(copy.decision_function(data), expected["scores"], rtol=1e-6)
        assert copy.predict(data).tolist() == expected["labels"]


@pytest.mark.parametrize("name", ["clusterer_running", "clusterer_warming_up"])
def test_a_stream_clusterer_goes_on_to_its_corridors(name):
    clusterer, fixes, expected = stored(name)
    for copy in copies(clusterer):
        copy.learn_many(pa.table(fixes))
        summary = copy.summary()
        assert {key: summary[key] for key in expected["summary"]} == expected["summary"]
        corridors = copy.corridors()
        for column, values in expected["corridors"].items():
            assert corridors[column].to_pylist() == pytest.approx(values)
