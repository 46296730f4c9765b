"""A polars LazyFrame, which is told the columns, the filter and the limit of its query."""

import functools
import io
import itertools
import json
import operator
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from ._at_exit import stopped_at_exit
from ._conditions import ALWAYS, MIRRORED, UNKNOWN, Condition, Operand, Outcomes
from ._optional import optional
from ._source import Source

_RELATIONS = {"Lt": "<", "LtEq": "<=", "Eq": "==", "NotEq": "!=", "GtEq": ">=", "Gt": ">"}
_JOINTS = {
    "And": operator.and_, "LogicalAnd": operator.and_, "AllHorizontal": operator.and_,
    "Or": operator.or_, "LogicalOr": operator.or_, "AnyHorizontal": operator.or_,
}
_BETWEEN = {"Both": (">=", "<="), "Left": (">=", "<"), "Right": (">", "<="), "None": (">", "<")}


def lazy_frame(source: Source) -> Any:
    pl, plugins = (optional(name, "to_polars()") for name in ("polars", "polars.io.plugins"))
    schema = {
        name: _series(pl, name, np.empty(0, field.dtype)).dtype
        for name, field in source.columns.items()
    }
    return plugins.register_io_source(functools.partial(_pass, source), schema=schema)


def _pass(source: Source, *query: Any) -> Iterator[Any]:
    return stopped_at_exit(_frames(source, *query))


def _series(pl: Any, name: str, array: npt.NDArray[Any]) -> Any:
    if array.dtype.kind != "S":
        return pl.Series(name, array)
    return pl.Series(name, array.view(f"V{array.itemsize}").tolist(), pl.Binary)


def _frames(
    source: Source, columns: list[str] | None, predicate: Any, limit: int | None, batch_size: object
) -> Iterator[Any]:
    """The limit applies before the predicate."""
    pl = optional("polars", "to_polars()")
    columns = list(source.columns) if columns is None else columns
    tested = [] if predicate is None else predicate.meta.root_names()
    names = list(dict.fromkeys([*columns, *tested])) or list(source.columns)[:1]
    condition = ALWAYS if predicate is None else _condition(predicate, source.operands)
    empty = [np.empty(0, source.columns[name].dtype) for name in names]
    # Some of polars' engines need a frame even if there are no rows.
    for _, arrays in itertools.chain([(0, empty)], source.read(names, condition, limit)):
        frame = pl.DataFrame([_series(pl, name, array) for name, array in zip(names, arrays)])
        if predicate is not None:
            frame = frame.filter(predicate)
        # `select` would take some names for patterns.
        yield pl.DataFrame([frame.get_column(name) for name in columns]) if columns else frame


def _condition(predicate: Any, operands: Mapping[str, Operand]) -> Condition:
    pl = optional("polars", "to_polars()")
    try:
        return _outcomes(json.loads(predicate.meta.serialize(format="json")), operands).true
    except (pl.exceptions.PolarsError, RecursionError, LookupError, TypeError, ValueError):
        # polars does not promise to keep this form, and the answer does not depend on it.
        return ALWAYS


def _outcomes(node: Any, operands: Mapping[str, Operand]) -> Outcomes:
    match node:
        case {"BinaryExpr": {"left": left, "op": str(symbol), "right": right}}:
            if symbol in _JOINTS:
                return _joined(symbol, [left, right], operands)
            if (relation := _RELATIONS.get(symbol)) is None:
                return UNKNOWN
            if "Literal" in left:
                return _compare(right, MIRRORED[relation], left, operands)
            return _compare(left, relation, right, operands)
        case {"Function": {"input": inputs, "function": {"Boolean": function}}}:
            return _function(function, inputs, operands)
    return UNKNOWN


def _joined(joint: str, nodes: list[Any], operands: Mapping[str, Operand]) -> Outcomes:
    return functools.reduce(_JOINTS[joint], [_outcomes(node, operands) for node in nodes])


def _function(function: Any, inputs: list[Any], operands: Mapping[str, Operand]) -> Outcomes:
    operand = _operand(inputs[0], operands)
    match function, inputs:
        case "Not", [inner]:
            return ~_outcomes(inner, operands)
        case "AllHorizontal" | "AnyHorizontal", _:
            return _joined(function, inputs, operands)
        case "IsNan" | "IsNotNan", _ if operand is not None:
            return operand.is_nan() if function == "IsNan" else ~operand.is_nan()
        case {"IsBetween": {"closed": closed}}, [field, low, high]:
            above, below = _BETWEEN[closed]
            return _compare(field, above, low, operands) & _compare(field, below, high, operands)
        case "IsIn" | {"IsIn": _}, [field, {"Literal": _} as listed] if operand is not None:
            pl = optional("polars", "to_polars()")
            literal = pl.Expr.deserialize(io.StringIO(json.dumps(listed)), format="json")
            values = pl.select(literal).to_series()
            values = values[0] if values.dtype == pl.List and len(values) == 1 else values
            is_unrounded = values.dtype.is_integer() and not _is_cast_to_float(field)
            if values.dtype.is_float() or is_unrounded:
                return operand.among(values.to_list())
    return UNKNOWN


def _compare(field: Any, relation: str, literal: Any, operands: Mapping[str, Operand]) -> Outcomes:
    operand, value = _operand(field, operands), _number(literal)
    if operand is None or value is None:
        return UNKNOWN
    outcomes = operand.compare(relation, float(value) if _is_cast_to_float(field) else value)
    # In polars, NaN is above every number.
    return outcomes | operand.is_nan() if relation.startswith(">") else outcomes


def _cast_type(node: Any) -> str | None:
    match node:
        case {"Cast": {"dtype": {"Literal": str(name)} | str(name)}}:
            return str(name)
    return None


def _is_cast_to_float(node: Any) -> bool:
    return _cast_type(node) == "Float64"


def _operand(node: Any, operands: Mapping[str, Operand]) -> Operand | None:
    """A column, as it is or cast to a type that holds its range."""
    match node:
        case {"Column": str(name)}:
            return operands.get(name)
        case {"Cast": {"expr": {"Column": str(name)}}} if name in operands:
            dtype, target = operands[name].dtype, _cast_type(node) or ""
            if target == "Int128":
                return operands[name] if dtype.kind != "f" else None
            if re.fullmatch(r"U?Int(8|16|32|64)|Float64", target):
                return operands[name] if np.can_cast(dtype, target.lower()) else None
    return None


def _number(node: Any) -> int | float | None:
    """The value of a numeric literal. JSON has none for NaN or an infinity."""
    match node:
        case {"Literal": {"Scalar": {"value": dict(typed)} | dict(typed)} | dict(typed)}:
            for kind, value in typed.items():
                if re.fullmatch(r"U?Int\d+", kind) and isinstance(value, int):
                    return value
                if kind in ("Float32", "Float64") and isinstance(value, (int, float)):
                    return float(np.dtype(kind.lower()).type(value))
    return None
