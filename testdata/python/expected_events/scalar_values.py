import datetime as dt
import enum
from decimal import Decimal


class Colour(enum.Enum):
    RED = "r"


class Level(enum.IntEnum):
    HIGH = 3


class Metres(float):
    pass


x = None  #? global: null
x = True  #? global: true
x = -(2**63)  #? global: -9223372036854775808
x = 2**63  #? global: big 9223372036854775808
x = -(10**5000)  #? global: big -1e5000
x = -0.0  #? global: -0.0
x = float("nan")  #? global: NaN
x = float("-inf")  #? global: -inf
x = Metres(1.5)  #? global: 1.5
x = 1 + 2j  #? global: complex{real=1.0, imag=2.0}
x = Decimal("1.10")  #? global: decimal 1.10
x = Decimal("sNaN")  #? global: decimal sNaN
x = "naïve 🙂\0"  #? global: "naïve 🙂\0"
x = "lone \ud800"  #? global: "lone �"
x = "é" * 1000  #? global: 512 of 1000 characters
x = b"a\xff"  #? global: b"a\xff"
x = bytearray(600)  #? global: 512 of 600 bytes
x = dt.date(1969, 12, 31)  #? global: Date -86400s 0ns
x = dt.datetime(2000, 3, 1, 0, 0, 1, 5)  #? global: DateTime 951868801s 5000ns
x = dt.time(1, 2, 3)  #? global: TimeOfDay 3723s 0ns
x = dt.timedelta(seconds=-1.5)  #? global: Duration -2s 500000000ns
x = Colour.RED  #? global: Colour.RED="r"
x = Level.HIGH  #? global: Level.HIGH=3
