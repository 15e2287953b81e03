"""The control-flow graphs of the listed functions, and of those that they call."""

from typing import Any

from functions import Function
from statements import Statements

DEEPEST_CALL = 3


def graphs_of(functions: list[Function]) -> list[dict[str, Any]]:
    graphs: dict[str, dict[str, Any]] = {}
    level = [(each.source, each.name) for each in functions if each.source]
    for _ in range(DEEPEST_CALL + 1):
        callees = []
        for source, name in level:
            if source.key not in graphs:
                flow = Statements(source)
                flow.function()
                callees += flow.callees
                graphs[source.key] = {
                    "code": source.key,
                    "name": name,
                    "labels": flow.labels,
                    "edges": sorted(flow.edges),
                    "calls": list(dict.fromkeys(callee.key for callee in flow.callees)),
                }
        level = [(callee, callee.name) for callee in callees]
    for graph in graphs.values():
        graph["calls"] = [key for key in graph["calls"] if key in graphs]
    return list(graphs.values())
