import stack
from hypothesis import given, settings, strategies


@settings(derandomize=True, deadline=None)
@given(strategies.integers(0, 1000))
def test_doubles_are_small(number):
    assert stack.double(number) < 100
