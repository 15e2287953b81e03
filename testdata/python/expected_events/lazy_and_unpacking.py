# Needs Python 3.15
lazy import json


def flatten(rows, tables):
    items = [*row for row in rows if len(row) > 1]  #? local: list[1, 2]
    merged = {**table for table in tables}  #? local: dict["a"=1, "b"=2]
    frozen = frozendict(merged)  #? local: frozendict["a"=1, "b"=2]
    return json.dumps(items), frozen


print(flatten([[1, 2], [3]], [{"a": 1}, {"b": 2}]), type(globals()["json"]))
