import numpy as np
import pytest
from particles import STEPS, make_step
from record_files import replay_records

import riffle


@pytest.fixture(scope="session")
def steps():
    random = np.random.default_rng(7)
    return {step: make_step(random, count) for step, count in STEPS.items()}


@pytest.fixture(scope="session")
def path(replay, steps, tmp_path_factory):
    return replay_records(replay, tmp_path_factory.mktemp("data") / "é.riffle", steps, "--id", "id")


@pytest.fixture
def dataset(path):
    with riffle.open(path) as opened:
        yield opened
