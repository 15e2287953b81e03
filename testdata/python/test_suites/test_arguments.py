import dataclasses
import datetime
import enum

import stack
from hypothesis import assume, example, given, settings, strategies


class Size(enum.Enum):
    SMALL = 1


@dataclasses.dataclass
class Parcel:
    sizes: set
    sent: datetime.date

    def __repr__(self):
        return "Parcel"


class TestParcels:
    @settings(derandomize=True, deadline=None, max_examples=6)
    @given(strategies.integers(0, 9))
    @example(Parcel({Size.SMALL}, datetime.date(2024, 2, 29)))
    @example({1: (b"\xff", float("nan"))})
    def test_any(self, pytestconfig, value):
        assume(value != 0)
        stack.double(1)
