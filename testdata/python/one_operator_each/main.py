def op_add(a, b):
    return a + b


def op_remainder(a, b):
    return a % b


def op_bits(a, b):
    return a & b


def op_assign(a, b):
    a -= b
    return a


def op_less(a, b):
    return int(a < b)


def op_both(a, b):
    if a > 4 and b > 4:
        return 1  # both
    return 0  # not both


def op_either(a, b):
    return int(a > 4 or b > 4)


def op_flag(a, b):
    if is_odd(a):
        return 1
    return 0


def is_odd(a):
    return a % 2 == 1


for function in (op_add, op_remainder, op_bits, op_assign, op_less, op_both, op_either, op_flag):
    print(*(int(function(a, b)) for a, b in ((6, 3), (3, 3), (2, 5), (7, 6))))
