import rota
from hypothesis import given, settings, strategies


@settings(derandomize=True, deadline=None)
@given(strategies.text(max_size=3), strategies.integers(0, 1000))
def test_stays_within(note, value):
    assert rota.clamp(value, 700) <= 700
