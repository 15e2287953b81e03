# Needs Python 3.10
def describe(shape):
    match shape:  #? hits: 5
        case 0 | 1:  #? branch: 1 true, 4 false
            return "bit"  #? hits: 1
        case [first, *others] if first > 0:  #? branch: 1 true, 3 false; condition: 1 true, 1 false
            #? local first: 7; local others: list[8]
            return "list"
        case {"radius": radius}:  #? hits: 3; branch: 1 true, 2 false; local: 2.5
            return "circle"
        case str():  #? branch: 0 true, 2 false
            return "text"  #? hits: 0
    return "other"  #? hits: 2


for shape in (1, [7, 8], [-1], {"radius": 2.5}, None):
    describe(shape)
