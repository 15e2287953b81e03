import pytest
from box import Box, BoxError, shown
from hypothesis import given, settings
from hypothesis import strategies as st


def test_compares():
    assert Box(1) == Box(2)


def test_compares_lists():
    assert [Box(1)] == [Box(2)]


def test_has_a_message():
    box = Box(1)
    assert box.n == pytest.approx(2), box


def test_raises_another():
    with pytest.raises(ValueError):
        raise BoxError


@settings(database=None)
@given(st.data())
def test_draws(data):
    assert data.draw(st.builds(Box, st.just(1))).n == 2


def test_shows_it_itself():
    assert shown(Box(1)) == ""
