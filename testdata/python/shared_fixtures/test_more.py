import multiprocessing
import subprocess
import sys

import pytest
from hypothesis import Phase, example, given, settings, strategies
from shop import total


@pytest.fixture(scope="module")
def pool():
    subprocess.run([sys.executable, "-c", "import shop; shop.total(1)"])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        yield pool


@pytest.fixture(autouse=True)
def own():
    total(2)


def test_pool(pool):
    pool.apply(total, [3])


@settings(phases=[Phase.explicit])
@example(quantity=4)
@example(quantity=5)
@given(quantity=strategies.integers())
def test_property(pool, quantity):
    total(quantity)
