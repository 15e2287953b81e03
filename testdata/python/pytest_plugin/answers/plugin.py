import pytest

from answers import compute


@pytest.fixture
def answer():
    return compute()
