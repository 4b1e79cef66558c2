"""Builds an ONNX graph a node at a time."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper


class Graph:
    """Each method returns the name of the value that it adds. Inputs and the output have a row for each board."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, kind: int, columns: int) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["boards", columns]))
        return name

    def constant(self, values: Any, dtype: DTypeLike = np.float32, name: str = "") -> str:
        name = name or f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def columns(self, rows: str, which: int | range) -> str:
        return self.node("Gather", rows, self.constant(which, np.int64), axis=1)

    def finished(self, result: str, output_name: str, columns: int) -> GraphProto:
        nodes = [*self._nodes, helper.make_node("Identity", [result], [output_name])]
        output = helper.make_tensor_value_info(output_name, TensorProto.FLOAT, ["boards", columns])
        return helper.make_graph(nodes, "barpoint", self._inputs, [output], self._constants)
