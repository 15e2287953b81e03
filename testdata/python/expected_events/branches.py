class Vague:
    def __bool__(self):
        return True


def sign(x):  #? function: (5) = 1, (-2) = -1, (0) = 0, (7) = 1
    if x > 0:  #? hits: 4; branch: 2 true, 2 false; left: 5, -2, 0, 7; right: 0, 0, 0, 0
        return 1  #? hits: 2
    elif x:  #? hits: 2; branch: 1 true, 1 false
        return -1  #? hits: 1
    return 0  #? hits: 1


def both(a, b):
    if a > 0 and not b:  #? branch: 1 true, 2 false
        #? condition a > 0: 2 true, 1 false; condition not b: 1 true, 1 false
        a = 0  #? hits: 1
    inside = 0 <= a < 2  #? hits: 3; condition: 2 true, 1 false; uses: a
    return "in" if inside else "out"  #? branch: 2 true, 1 false; return: "in", "out", "in"


def first_of(a, b):
    return a or b  #? condition a: 0 true, 1 false, 1 undecided; condition b: 1 true, 0 false


def unused():  #? function: none
    assert False  #? hits: 0; branch: 0 true, 0 false


for number in (5, -2, 0, 7):
    sign(number)
both(1, ""), both(2, "b"), both(0, "")
first_of("", "b"), first_of(Vague(), "b")
