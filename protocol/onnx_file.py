"""Writes the value networks and the bear-off tables as an ONNX graph, which takes the `exported_inputs`."""

from importlib.metadata import version
from importlib.resources import files

import numpy as np
from onnx import TensorProto, helper

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.stakes import Owner
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.arithmetic import RoundedArithmetic
from barpoint.engine.evaluation.network import GATE_LIMIT, Layer, Network
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import Probabilities, cumulative

from .onnx_graph import Graph

FORMAT_VERSION = 1
# The first with HardSwish. Older ones reach more runtimes.
_OPSET, _IR_VERSION = 14, 7


def write_onnx(weights: Weights, contact_role: str) -> bytes:
    graph, contact = Graph(), weights.networks[contact_role]
    logits = _logits(graph, "contact", _as_the_engine_rounds(contact))
    if race := weights.networks.get("race_value"):
        race_logits = _logits(graph, "race", race)
        logits = graph.node("Where", graph.input("is_race", TensorProto.BOOL, 1), race_logits, logits)
    ruled_out = graph.input("ruled_out", TensorProto.BOOL, OUTCOMES)
    outcomes = graph.node("Softmax", graph.node("Where", ruled_out, graph.constant(-np.inf), logits))
    # The networks speak for the side that has just played, and the file for the side on roll.
    estimates = graph.node("MatMul", outcomes, graph.constant(cumulative(swap_sides(np.eye(OUTCOMES)))))

    # The networks are not trained for bear-offs, so the file needs the tables as well.
    homes = graph.input("homes", TensorProto.INT64, 2)
    is_bearoff = graph.node("Greater", graph.columns(homes, range(1)), graph.constant(0, np.int64))
    probabilities = graph.node("Where", is_bearoff, _bearoff_probabilities(graph, homes), estimates)

    inputs = files(__package__).joinpath("onnx_inputs.md").read_text("utf-8")
    model = helper.make_model(
        graph.finished(probabilities, "probabilities", len(Probabilities._fields)),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="barpoint",
        producer_version=version("barpoint"),
        model_version=FORMAT_VERSION,
        doc_string=f"Backgammon. The output is {', '.join(Probabilities._fields)}, for the side on roll.\n\n{inputs}",
    )
    helper.set_model_props(model, {"weights": weights.fingerprint, "network": contact_role, "inputs": contact.inputs})
    return model.SerializeToString()


def _as_the_engine_rounds(network: Network) -> Network:
    """The engine uses a contact network's hidden weights at bfloat16's precision."""
    tensors = network.tensors()
    hidden = {
        name: RoundedArithmetic().weights(array).T
        for name, array in tensors.items()
        if name.startswith(("hidden", "blocks"))
    }
    return Network.from_tensors(network.inputs, tensors | hidden)


def _logits(graph: Graph, input_name: str, network: Network) -> str:
    def linear(inputs: str, layer: Layer) -> str:
        return graph.node("Gemm", inputs, graph.constant(layer.weight.T), graph.constant(layer.bias))

    values = graph.input(input_name, TensorProto.FLOAT, network.hidden[0].weight.shape[1])
    for layer in network.hidden:
        values = linear(values, layer) if network.blocks else graph.node("Relu", linear(values, layer))
    for up, down in network.blocks:
        first, second = (Layer(*half) for half in zip(np.split(up.weight, 2), np.split(up.bias, 2), strict=True))
        gated = graph.node("Mul", linear(values, first), graph.node("HardSwish", linear(values, second)))
        limited = graph.node("Clip", gated, graph.constant(-GATE_LIMIT), graph.constant(GATE_LIMIT))
        values = graph.node("Add", values, graph.node("MatMul", limited, graph.constant(down.T)))
    return linear(values, network.output)


def _bearoff_probabilities(graph: Graph, homes: str) -> str:
    """What `bearoff.afterstate_chances` works out, as probabilities for the side on roll."""
    one = graph.constant(1)
    played, on_roll = graph.columns(homes, 0), graph.columns(homes, 1)

    def stored(fractions: Floats, name: str) -> str:
        return graph.constant(np.rint(fractions * bearoff.SCALE), np.uint16, name)

    def look_up(table: str, rows: str) -> str:
        found = graph.node("Cast", graph.node("Gather", table, rows), to=TensorProto.FLOAT)
        return graph.node("Div", found, graph.constant(bearoff.SCALE))

    def finishes_before(own: str, rival: str, rolls: int, rival_rolls_first: bool) -> str:
        """From each side's chances to be done within 0, 1, 2 and so on rolls."""
        earlier, later = range(rolls), range(1, rolls + 1)
        finishes = graph.node("Sub", graph.columns(own, later), graph.columns(own, earlier))
        rival_is_left = graph.node("Sub", one, graph.columns(rival, later if rival_rolls_first else earlier))
        return graph.node("ReduceSum", graph.node("Mul", finishes, rival_is_left), graph.constant([1], np.int64))

    all_off, first_off = stored(bearoff.all_off(), "all_off"), stored(bearoff.first_off(), "first_off")
    own, opposing = look_up(all_off, on_roll), look_up(all_off, played)
    to_finish, to_save_gammon = bearoff.all_off().shape[1] - 1, bearoff.first_off().shape[1] - 1
    win = graph.node("Sub", one, finishes_before(opposing, own, to_finish, rival_rolls_first=True))
    win_gammon = finishes_before(own, look_up(first_off, played), to_save_gammon, rival_rolls_first=False)
    lose_gammon = finishes_before(opposing, look_up(first_off, on_roll), to_save_gammon, rival_rolls_first=True)

    size = graph.constant(bearoff.TWO_SIDED_SIZE, np.int64)
    is_small = graph.node("Less", graph.node("Max", played, on_roll), size)
    cell = graph.node("Add", graph.node("Mul", on_roll, size), played)
    cubeless = graph.constant(bearoff.two_sided()[:, :, Owner.NOBODY].reshape(-1, 1), np.uint16)
    exact = look_up(cubeless, graph.node("Where", is_small, cell, graph.constant(0, np.int64)))
    win = graph.node("Where", graph.node("Unsqueeze", is_small, graph.constant([1], np.int64)), exact, win)
    never = graph.node("Mul", win, graph.constant(0))
    probabilities = graph.node("Concat", win, win_gammon, never, lose_gammon, never, axis=1)
    return graph.node("Clip", probabilities, graph.constant(0), one)
