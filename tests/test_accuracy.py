"""A floor under the accuracy on real languages: the demo's Spanish and English."""

import pytest

import gri
from gri.core.errors import InputError
from gri.data.sources.demo import demo


def test_the_demo_translates_most_of_its_dev_words(tmp_path, no_report):
    try:
        demo()
    except InputError as error:
        pytest.skip(f"the demo cannot be fetched: {error}")
    keys = "experiment=best", "threads=1", "lexicon_words=10", "write_vectors=false"
    dev = gri.train(*keys, f"out={tmp_path}").metrics["dev"]
    assert dev["p1"] > 0.42
    assert dev["p1"] > dev["p1_csls"] + 0.15
    assert dev["recall"] > 0.65
    assert dev["calibration_error"] < 0.2
