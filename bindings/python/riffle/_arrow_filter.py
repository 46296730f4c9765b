"""Reads a pyarrow filter.

pyarrow has no way to walk an expression but its pickle. That is an Arrow file whose metadata lists
the calls, fields and literals in prefix order, and whose one row holds the literals.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from ._conditions import ALWAYS, MIRRORED, UNKNOWN, Condition, Operand, Outcomes, constant

_RELATIONS = {
    "less": "<", "less_equal": "<=", "equal": "==", "not_equal": "!=",
    "greater_equal": ">=", "greater": ">",
}
_HEADING = "\n-- schema metadata --\n"

_Token = tuple[str, str]


class _Node(NamedTuple):
    kind: str  # call, field_ref, literal or options
    text: str  # a name, or the number of the column that holds the value
    operands: list["_Node"]


def _call(name: str, *operands: _Node) -> _Node:
    return _Node("call", name, list(operands))


def _tokens(schema: Any) -> list[_Token]:
    # `schema.metadata` is a dict, which would lose the repeated keys.
    listing = schema.to_string(truncate_metadata=False, show_field_metadata=False)
    lines = listing.rpartition(_HEADING)[2].split("\n")
    return [(kind, text[1:-1]) for kind, _, text in (line.partition(": ") for line in lines)]


def _parse(tokens: list[_Token]) -> _Node:
    open_calls = [_call("")]
    for kind, text in tokens:
        if kind == "end":
            open_calls.pop()
        elif kind in ("call", "field_ref", "literal", "options"):
            open_calls[-1].operands.append(node := _Node(kind, text, []))
            if kind == "call":
                open_calls.append(node)
        else:
            raise ValueError(f"unknown part of an expression: {kind}")
    (root,) = open_calls[0].operands
    return root


class Filter:
    """`fields` are those that it names, or None if it cannot be read."""

    def __init__(self, expression: Any) -> None:
        self._expression = expression
        self._root: _Node | None = None
        self.fields: set[str] | None = None
        try:
            self._unpickle, (pickled,) = expression.__reduce__()
            self._values = pa.ipc.open_file(pickled).get_batch(0)
            tokens = _tokens(self._values.schema)
            self._root = _parse(tokens)
        except (pa.ArrowException, ValueError):
            return
        self.fields = {text for kind, text in tokens if kind == "field_ref"}

    def condition(self, operands: Mapping[str, Operand]) -> Condition:
        """True of at least the records that pass."""
        if self._root is None:
            return ALWAYS
        # A list of alternatives nests as deep as it is long, so this does not recurse.
        outcomes: dict[int, Outcomes] = {}
        for node in reversed(self._nodes()):
            parts = [outcomes.pop(id(part)) for part in node.operands]
            outcomes[id(node)] = self._outcomes(node, parts, operands)
        return outcomes[id(self._root)].true

    def as_in_sql(self, floats: set[str]) -> Any:
        """The expression, changed so that pyarrow compares these fields as DuckDB does.

        There NaN is above every number, and -0 is among [0].
        """
        if self._root is None or self._values.num_columns == 0:
            return self._expression
        values = self._values.columns
        tokens: list[_Token] = []
        waiting = [(self._root, True)]
        while waiting:
            node, is_original = waiting.pop()
            extra = self._also_true(node, floats, values) if is_original else None
            if extra is not None:
                node, is_original = _call("or_kleene", node, extra), False
            tokens.append((node.kind, node.text))
            if node.kind == "call":
                waiting.append((_Node("end", node.text, []), False))
                waiting += [(part, is_original) for part in reversed(node.operands)]
        schema = pa.schema([("", each.type) for each in values], pa.KeyValueMetadata(tokens))
        sink = pa.BufferOutputStream()
        with pa.ipc.new_file(sink, schema) as writer:
            writer.write_batch(pa.RecordBatch.from_arrays(values, schema=schema))
        return self._unpickle(sink.getvalue())

    def _also_true(self, node: _Node, floats: set[str], values: list[Any]) -> _Node | None:
        if (test := self._test(node)) is None or test[0].text not in floats:
            return None
        field, relation, value = test
        if relation in (">", ">="):
            return _call("is_nan", field)
        if relation == "in" and 0 in value:
            values.append(pa.array([0], pa.float32()))
            return _call("equal", field, _Node("literal", str(len(values) - 1), []))
        return None

    def _nodes(self) -> list[_Node]:
        """Each comes before its operands."""
        nodes = [] if self._root is None else [self._root]
        for node in nodes:
            nodes += node.operands
        return nodes

    def _value(self, node: _Node) -> Any:
        return self._values.column(int(node.text))[0].as_py()

    def _test(self, node: _Node) -> tuple[_Node, str, Any] | None:
        """The field, relation and value of a call that compares a field with literals."""
        kinds = [part.kind for part in node.operands]
        if node.text == "is_in" and kinds == ["field_ref", "options"]:
            return node.operands[0], "in", self._value(node.operands[1])["value_set"]
        relation = _RELATIONS.get(node.text)
        if relation is not None and kinds == ["field_ref", "literal"]:
            return node.operands[0], relation, self._value(node.operands[1])
        if relation is not None and kinds == ["literal", "field_ref"]:
            return node.operands[1], MIRRORED[relation], self._value(node.operands[0])
        return None

    def _outcomes(
        self, node: _Node, parts: list[Outcomes], operands: Mapping[str, Operand]
    ) -> Outcomes:
        if node.kind == "literal" and isinstance(value := self._value(node), bool):
            return constant(value)
        if node.kind != "call":
            return UNKNOWN
        if node.text in ("and", "and_kleene", "or", "or_kleene") and len(parts) == 2:
            return parts[0] & parts[1] if node.text.startswith("and") else parts[0] | parts[1]
        if node.text == "invert" and len(parts) == 1:
            return ~parts[0]
        if node.text == "is_nan" and [part.kind for part in node.operands] == ["field_ref"]:
            operand = operands.get(node.operands[0].text)
            return UNKNOWN if operand is None else operand.is_nan()
        if (test := self._test(node)) is None or (operand := operands.get(test[0].text)) is None:
            return UNKNOWN
        _, relation, value = test
        return operand.among(value) if relation == "in" else operand.compare(relation, value)
