def total(items):
    result = 0  #? hits: 3
    for item in items:  #? loop: 1 never, 1 once, 1 more; branch: 4 true, 3 false; local: 4, 1, 2, 3
        result += item  #? hits: 4; local: 4, 1, 3, 6; uses: result, item
    return result  #? hits: 3


def count_down(n):
    while n > 0:  #? loop: 1 never, 1 once, 1 more; hits: 6; branch: 4 true, 2 false
        n -= 1
        if n == 2:
            continue  #? hits: 1
        if n == 1:
            break  #? hits: 1
    else:
        n = -1  #? hits: 2
    return n  #? return: -1, -1, 1


def leaves(tree):
    """Each call's loop counts for itself, while the outer ones are in mid-turn."""
    for child in tree:  #? loop: 2 never, 1 once, 1 more
        leaves(child)


def comprehensions(words):
    sizes = [len(word) for word in words if word]  #? branch: 2 true, 1 false; local: list[1, 2]
    #? expression word: "a", "", "bc"
    if (longest := max(sizes)) > 1:  #? local: 2; branch: 1 true, 0 false
        return sum(size * longest for size in sizes)  #? expression size * longest: 2, 4


total([]), total([4]), total([1, 2, 3])
count_down(0), count_down(1), count_down(4)
leaves([[[]], []])
comprehensions(["a", "", "bc"])
