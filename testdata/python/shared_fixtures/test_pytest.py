import os

import pytest
from shop import grand_total, total

AT_IMPORT = total(99)


@pytest.fixture(scope="session")
def base():
    yield total(1)
    total(-1)


@pytest.fixture(scope="module", params=[2, 3])
def bill(request):
    request.getfixturevalue("base")
    yield total(request.param)
    total(-2)


@pytest.fixture
def own():
    yield total(4)
    total(5)


@pytest.fixture(scope="module")
def late():
    return total(6)


@pytest.fixture(scope="module")
def broken():
    raise ValueError(total(7))


@pytest.fixture(scope="module")
def large():
    return grand_total(3000)


@pytest.fixture(scope="module")
def fatal():
    total(8)
    os._exit(1)


def test_first(bill):
    total(0)


def test_second(bill, own):
    total(0)


@pytest.mark.parametrize("turn", [1, 2])
def test_late(request, turn):
    total(0)
    request.getfixturevalue("late")
    total(turn)


@pytest.mark.parametrize("turn", [1, 2])
def test_broken(broken, turn):
    pass


@pytest.mark.parametrize("turn", [1, 2])
def test_large(large, turn):
    total(-5)


@pytest.mark.forked
def test_forked(late):
    total(0)


def test_alone():
    total(0)


def test_fatal(late, fatal):
    pass
