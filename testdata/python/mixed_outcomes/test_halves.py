"""A suite with a passing, a failing and a skipped test."""

import pytest
from halves import half


class TestHalf:
    @pytest.mark.parametrize("number", [2, 3])
    def test_doubles_back(self, number):
        assert half(number) * 2 == number


@pytest.mark.skip
def test_later():
    assert half(0) == 0
