"""Says what an operation on a frame, series or expression did to each row, and at which line."""

from __future__ import annotations

import json
import math
import re
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from _runsayer import row_log
from _runsayer.row_calls import CALLS, Applying
from _runsayer.row_log import Column, log
from _runsayer.row_operations import Changing, Operation, is_of


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# So often may one operation be given the same rows. A loop over them would take quadratic time.
MOST_REPEATS = 32
MOST_EXPRESSIONS = 4096
FILTERS = names("filter remove query dropna drop_nulls drop_duplicates unique")
JOINS = names("merge merge_asof join join_asof explode")
GROUPINGS = names("groupby group_by")
# These move columns about, and neither decide anything by them nor compute any.
REARRANGING = names("concat copy clone collect lazy drop set_index reset_index pipe")
BINNINGS = names("cut between is_between digitize bin_intervals")
# These treat a value by what it is, with no comparison in the source.
DECIDING = BINNINGS | names("qcut clip isin is_in map replace replace_strict")
# These give a row's value from that row alone, wherever they stand, and run none of the job's code.
ELEMENTWISE = names(
    """col lit alias when then otherwise cast round floor ceil abs sign sqrt log exp pow clip cut
    bin_intervals
    fill_null fill_nan is_null is_not_null is_nan is_not_nan is_finite is_in is_between not_ and_
    or_ eq ne lt le gt ge add sub mul truediv floordiv mod replace replace_strict coalesce
    concat_str min_horizontal max_horizontal sum_horizontal date datetime duration"""
)
AGGREGATING = names("str.join str.concat str.explode dt.min dt.max dt.mean dt.median")
# Their values are those of an operand, or of the column that they end up in.
UNOBSERVED = names("lit alias when then otherwise")


class Site(NamedTuple):
    kind: str
    text: str
    values: Column | None
    # Tells it from the operation's other sites.
    role: str
    is_literal: bool = False
    is_deciding: bool = False


class Expression(NamedTuple):
    """A polars expression, which has values only once it is given to a frame."""

    value: Any
    operation: Operation
    operands: list[Any]
    inner: list[Expression]
    is_elementwise: bool


expressions: dict[int, Expression] = {}
# The latest frame that a step gave, grouping with its frame, and operation that applies a function.
latest: dict[str, Any] = {}


def library_of(value: object) -> Any:
    if is_of(value, ("polars.",)):
        from _runsayer import row_polars

        return row_polars
    if is_of(value, ("pandas.", "geopandas.")):
        from _runsayer import row_pandas

        return row_pandas
    return None


def table_of(value: object) -> Any:
    library = library_of(value)
    return library and library.table(value)


def send(operation: Operation, line: int, keys: Column, *sites: Site, **more: object) -> None:
    place = {"unit": operation.unit, "function": operation.function, "operation": operation.code}
    rows = (keys["start"], line, sites[0].role)
    operation.repeats[rows] = operation.repeats.get(rows, 0) + 1
    if operation.repeats[rows] > MOST_REPEATS:
        operation.retire()
        log().append({"retired": place})
    elif "survivors" in more or all(site.values for site in sites):
        entry = {"place": place, "line": line, "keys": keys, **more}
        log().append({"observed": {**entry, "sites": [site._asdict() for site in sites]}})


def observe(operation: Operation, operands: list[Any], result: Any) -> bool:
    """Returns whether such results are worth watching."""
    library = library_of(result)
    if is_of(result, ("polars.expr.",)):
        note_expression(operation, operands, result)
    elif library.is_series(result):
        return observe_series(operation, operands, result, library)
    elif operation.name in GROUPINGS:
        latest["grouping"] = id(result), operands[0]
        observe_reads(operation, operands, table_of(operands[0]), is_grouped=True)
    elif operation.form != "attribute" and (after := library.table(result)):
        observe_frame(operation, operands, after, result)
    else:
        return False
    return True


def observe_series(operation: Operation, operands: list[Any], series: Any, library: Any) -> bool:
    is_read = operation.form in ("subscript", "attribute")
    if is_read and (table := table_of(operands[0])):
        name = operation.name if operation.form == "attribute" else operands[-1]
        if type(name) is not str or name not in table.names:
            return False
        send_read(operation, operation.line, table, name)
        return True
    keys = library.keys_of(series.index) if is_of(series, ("pandas.",)) else None
    if keys:

        def aligned(value: Any) -> Any:
            is_other = library.is_series(value) and library.keys_of(value.index) != keys
            return None if is_other else value

        send_value(operation, list(map(aligned, operands)), series, keys, library)
    return bool(keys)


def send_read(operation: Operation, line: int, table: Any, name: str) -> None:
    if table.keys and name != row_log.key_among(table.names):
        site = Site("expression", name, table.column(name), f"read {name}")
        site = site._replace(is_deciding=operation.name == "query")
        send(operation, line, table.keys, site)


def send_value(
    operation: Operation, operands: list[Any], series: Any, keys: Column, library: Any
) -> None:
    """The operands that are series have the same rows as the result."""
    is_truth = library.is_truth(series)
    whole = Site("condition" if is_truth else "expression", operation.text, None, "value")
    if operation.form in ("comparison", "division") and all(x is not None for x in operands):
        sides = []
        for kind, operand, value in zip(("left", "right"), operation.operands, operands):
            values = (library.column_of if library.is_series(value) else row_log.constant)(value)
            sides.append(Site(kind, operand.text, values, kind, bool(operand.literal)))
        whole = whole if is_truth else whole._replace(kind="division")
        send(
            operation,
            operation.line,
            keys,
            *sides,
            whole._replace(values=library.column_of(series)),
        )
    elif not operation.is_observed:
        send(operation, operation.line, keys, whole._replace(values=library.column_of(series)))
    if operation.name in DECIDING:
        send_decision(operation, operands, keys, library)


def send_decision(operation: Operation, operands: list[Any], keys: Column, library: Any) -> None:
    """Also one fact for all the edges of some bins, since a slip about one is often about all."""
    described = list(zip(operation.operands, operands))
    edges = [
        edge
        for operand, value in described
        if operand.keyword != "labels"
        for edge in (value if type(value) in (list, tuple) else [value])
        if type(edge) in (int, float) and math.isfinite(edge)
    ]
    subject = next((pair for pair in described if library.is_series(pair[1])), None)
    if subject:
        operand, series = subject
        name = series.name if type(series.name) is str else operand.text
        site = Site("expression", name, library.column_of(series), "edges")
        send(operation, operation.line, keys, site._replace(role="deciding", is_deciding=True))
        if operation.name in BINNINGS and len(edges) > 1:
            send(operation, operation.line, keys, site, edges=edges)


def note_expression(operation: Operation, operands: list[Any], value: Any) -> None:
    parts = [part for part in flat(operands) if is_of(part, ("polars.expr.", "polars.series."))]
    inner = [expressions[id(part)] for part in parts if id(part) in expressions]
    name, keywords = operation.name, {operand.keyword for operand in operation.operands}
    is_elementwise = (
        operation.form in ("comparison", "division", "operator")
        or (operation.form == "attribute" and is_of(operands[0], ("polars.functions.col.",)))
        or (name in ELEMENTWISE and "strategy" not in keywords)
        or (name.startswith(("str.", "dt.")) and name not in AGGREGATING)
    )
    is_elementwise &= len(inner) == len(parts) and all(part.is_elementwise for part in inner)
    # A function of the job's, or a look-up, may give one that is known already.
    expressions.setdefault(id(value), Expression(value, operation, operands, inner, is_elementwise))
    if len(expressions) > MOST_EXPRESSIONS:
        del expressions[next(iter(expressions))]


def flat(operands: list[Any]) -> Iterator[Any]:
    for operand in operands:
        if type(operand) in (list, tuple, dict):
            yield from (operand.values() if type(operand) is dict else operand)
        else:
            yield operand


def observe_expression(expression: Expression, table: Any, done: set[int], is_top: bool) -> None:
    """A whole argument's value is left to the column that it becomes, unless it is a truth."""
    value, operation, operands, inner, is_elementwise = expression
    if id(value) in done:
        return
    done.add(id(value))
    for part in inner:
        observe_expression(part, table, done, is_top and operation.name == "alias")
    if not is_elementwise or operation.name in UNOBSERVED:
        return
    library = library_of(value)
    if value.meta.is_column():
        if value.meta.output_name() in table.names:
            send_read(operation, operation.line, table, value.meta.output_name())
        return
    needs_operands = operation.form in ("comparison", "division") or operation.name in DECIDING
    if (is_top or operation.is_observed) and not needs_operands:
        return
    series = table.evaluate(value)
    if library.is_series(series) and len(series) == table.height:
        evaluate: Callable[[Any], Any] = table.evaluate
        operands = [
            evaluate(operand) if needs_operands and id(operand) in expressions else operand
            for operand in operands
        ]
        send_value(operation, operands, series, table.keys, library)


def observe_reads(
    operation: Operation, operands: list[Any], table: Any, is_grouped: bool = False
) -> None:
    """The expressions among a step's arguments, and the columns that they name."""
    if not (table and table.keys) or operation.name in REARRANGING:
        return
    done: set[int] = set()
    only_selects = operation.form == "subscript" or operation.name in ("select", "rename")
    for operand, whole in zip(operation.operands, operands):
        if operation.name == "filter" and operand.keyword in table.names:
            send_read(operation, operand.line, table, operand.keyword)
        for value in flat([whole]):
            if id(value) in expressions:
                is_top = operation.name not in FILTERS and not is_grouped
                observe_expression(expressions[id(value)], table, done, is_top)
            elif type(value) is str and not only_selects:
                is_code = operation.name in ("query", "eval")
                for name in dict.fromkeys(re.findall(r"\w+", value) if is_code else [value]):
                    if name in table.names:
                        send_read(operation, operand.line, table, name)


def observe_frame(operation: Operation, operands: list[Any], after: Any, result: object) -> None:
    # A function of the job's has shown its steps by itself.
    if "frame" in latest and latest["frame"]() is result:
        return
    latest["frame"] = weakref.ref(result)
    grouping, grouped = latest.get("grouping", (None, None))
    if operands and id(operands[0]) == grouping:
        del latest["grouping"]
        observe_reads(operation, operands, table_of(grouped), is_grouped=True)
        before = None
    else:
        tables = (table for table in map(table_of, operands) if table)
        before = next((table for table in tables if table.keys), None)
        observe_reads(operation, operands, before)
    if after.keys and operation.name not in REARRANGING - {"drop", "pipe"}:
        observe_step(operation, operands, before, after)


def observe_step(operation: Operation, operands: list[Any], before: Any, after: Any) -> None:
    """Which rows it kept, and the columns that it made or changed."""
    lines = lines_by_column(operation, operands)
    is_aligned = before and before.keys == after.keys and type(before.frame) is type(after.frame)
    is_masked = operation.form == "subscript" and not all(
        type(x) is str for x in flat(operands[1:])
    )
    may_drop = operation.name in FILTERS | JOINS or is_masked
    if before and (may_drop or before.height != after.height):
        sites = [Site("branch", f"kept by {operation.text}", None, "kept")]
        if operation.name in JOINS:
            sites.append(Site("expression", f"rows after {operation.text}", None, "rows"))
        send(operation, operation.line, before.keys, *sites, survivors=after.keys)
    for name in after.names:
        is_new = not before or name not in before.names
        if (
            is_new
            or name in lines
            or (is_aligned and not may_drop and not after.has_same(name, before))
        ):
            send_write(operation, lines.get(name, operation.line), after, name)


def lines_by_column(operation: Operation, operands: list[Any]) -> dict[str, int]:
    """Where a step's arguments name the columns that it assigns."""
    lines: dict[str, int] = {}
    if operation.name in ("assign", "with_columns", "select", "agg", "aggregate"):
        for operand, whole in zip(operation.operands, operands):
            if operand.keyword:
                lines.setdefault(operand.keyword, operand.line)
                continue
            for value in flat([whole]):
                if is_of(value, ("polars.expr.",)) and not value.meta.is_column():
                    name = value.meta.output_name(raise_if_undetermined=False)
                    lines.setdefault(name, operand.line)
    return lines


def send_write(operation: Operation, line: int, table: Any, name: str, **more: object) -> None:
    if name != row_log.key_among(table.names):
        site = Site("field", name, table.column(name), f"write {name}")
        send(operation, line, table.keys, site, **more)


def before_apply(operation: Operation, receiver: Any) -> None:
    """A function that is given a cell, or a row without the key, cannot tell whose it is."""
    if is_of(receiver, ("pandas.",)) and not CALLS.has_given_up:
        library = library_of(receiver)
        is_series = library.is_series(receiver)
        named = dict(zip((operand.keyword for operand in operation.operands), operation.literals))
        if is_series and receiver.dtype != "category":
            expected = receiver
        elif library.table(receiver) and named.get("axis") in (1, "columns"):
            expected = receiver.index
        else:
            return
        keys = library.key_values(receiver.index)
        if keys is not None and CALLS.expect(len(receiver)):
            CALLS.applying = Applying(expected.tolist(), list(keys), not is_series)
            latest["applying"] = operation
            for scope in CALLS.scopes:
                scope.wake()


def after_apply(operation: Operation) -> None:
    if latest.get("applying") is operation:
        CALLS.applying = None


def line_of(key: object) -> bytes:
    return json.dumps(row_log.plain(row_log.in_utc(key))).encode()


def is_assignment(operation: Operation) -> bool:
    """Whether its subscript names the columns that it changes."""
    return (
        operation.name in ("", "loc.", "at.") and len(operation.operands) > bool(operation.name) + 1
    )


def before_change(operation: Operation, frame: object) -> Changing | None:
    table = table_of(frame)
    if not table:
        return None
    return Changing(frame, table.frozen() if table.keys and not is_assignment(operation) else table)


def observe_change(operation: Operation, operands: list[Any]) -> bool:
    changing, *rest = operands
    before, after = changing.before, table_of(changing.frame)
    latest["frame"] = weakref.ref(changing.frame)
    if not after.keys:
        return False
    if not is_assignment(operation):
        if before.keys:
            observe_reads(operation, [None, *rest], before)
        observe_step(operation, operands, before if before.keys else None, after)
        return True
    library, more = library_of(changing.frame), {}
    if operation.name:
        rows = rest.pop(0)
        if library.is_series(rows) and library.is_truth(rows):
            is_aligned = library.keys_of(rows.index) == after.keys
            more = {"only": library.column_of(rows)} if is_aligned else {}
    named = [name for name in flat(rest) if type(name) is str]
    for name in after.names:
        if name in named or name not in before.names:
            send_write(operation, operation.line, after, name, **more)
    return True
