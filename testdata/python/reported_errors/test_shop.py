import pytest
from shop import total


@pytest.fixture
def unready():
    raise OSError(total(2))


@pytest.fixture
def untidy():
    yield
    raise OSError(total(3))


def test_wrong():
    assert total(11) == 110


def test_unready(unready):
    pass


def test_untidy(untidy):
    pass


def test_wrong_and_untidy(untidy):
    assert total(11) == 110


def test_skipped():
    pytest.skip()
