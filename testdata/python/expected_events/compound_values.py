import collections
import dataclasses
from fractions import Fraction


@dataclasses.dataclass
class Node:
    label: str
    next: object = None


class Point:
    __slots__ = ("x", "y")

    def __init__(self):
        self.x = 1


class Liar(list):
    def __len__(self):
        return 99

    def __iter__(self):
        return iter("lies")


x = []  #? global: list[]
x = (1, "a")  #? global: tuple[1, "a"]
x = list(range(100))  #? global: list[0, 1, 2, 3, 4, 5, 6, 7, +91, 99]
x = [[[1, 2]]]  #? global: list[list[list[+2]]]
x = {"b", "a", "c"}  #? global: set["a", "b", "c"]
x = frozenset(range(50))  #? global: frozenset[+50]
x = {"k": [1], 2: None}  #? global: dict["k"=list[1], 2=null]
x = collections.Counter("aab")  #? global: Counter["a"=2, "b"=1]
x = collections.deque([1, 2])  #? global: deque[1, 2]
x = collections.namedtuple("Pair", "a b")(1, 2)  #? global: Pair[1, 2]
x = Liar([1])  #? global: Liar[1]
x = Point()  #? global: Point{x=1}
x = Fraction(1, 2)  #? global: Fraction{_denominator=2, _numerator=1}
x = object()  #? global: object{}
x = Point  #? global: type{name="Point"}
x = iter([1])  #? global: list_iterator{}

ring = Node("a")
ring.next = ring
x = ring  #? global: Node{label="a", next=Node{label="a", next=Node{}}}
x = []
x.append(x)
y = x  #? global: list[list[list[+1]]]

import re

found = re.match("(09):", "09:30 PM")  #? global: Match{text="09:", groups=tuple["09"], unmatched=5, string="09:30 PM", re=Pattern{pattern="(09):"}}
