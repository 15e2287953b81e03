# Needs Python 3.12
def first[T](items: list[T]) -> T:  #? function: (list[1]) = 1
    return items[0]


try:
    raise ExceptionGroup("both", [KeyError(), ValueError()])
except* KeyError:
    first([1])  #? hits: 1
except* OSError:
    first([2])  #? hits: 0
except* ValueError:
    pass  #? hits: 1
print("after")  #? hits: 1
