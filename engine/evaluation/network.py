"""A multi-layer perceptron's weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import NamedTuple, Self

from barpoint.engine.arrays import Floats

# Without a limit each block can square its input, and on a rare board that overflows.
GATE_LIMIT = 8


class Layer(NamedTuple):
    weight: Floats  # by output and input
    bias: Floats


class GatedBlock(NamedTuple):
    """Turns `x` into `x + down(a * hardswish(b))`, where `a` and `b` are the two halves of `up(x)`.

    The product is held within the gate's limit.
    """

    up: Layer
    down: Floats  # has no bias, since those of the later layers can stand in for it


@dataclass(frozen=True, eq=False)
class Network:
    """A plain network's hidden layers end in ReLU. A gated one has a single linear layer, and then its blocks."""

    inputs: str  # the name of an input set
    hidden: tuple[Layer, ...]
    blocks: tuple[GatedBlock, ...]
    output: Layer
    error: Layer | None = None  # beside the output: the logarithm of the equity error to expect on this board

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return tuple(len(layer.bias) for layer in self.hidden)

    @property
    def block_sizes(self) -> tuple[int, ...]:
        return tuple(block.down.shape[1] for block in self.blocks)

    def tensors(self) -> dict[str, Floats]:
        """The arrays by their names in a weights file, less the role."""
        layers = {f"hidden.{number}": layer for number, layer in enumerate(self.hidden)}
        layers |= {f"blocks.{number}.up": block.up for number, block in enumerate(self.blocks)}
        layers |= {"output": self.output} | ({"error": self.error} if self.error else {})
        tensors = {f"{name}.{part}": array for name, layer in layers.items() for part, array in layer._asdict().items()}
        return tensors | {f"blocks.{number}.down.weight": block.down for number, block in enumerate(self.blocks)}

    @classmethod
    def from_tensors(cls, inputs: str, tensors: Mapping[str, Floats]) -> Self:
        """The inverse of `tensors`. It checks nothing."""

        def layer(name: str) -> Layer:
            return Layer(tensors[f"{name}.weight"], tensors[f"{name}.bias"])

        def numbered(group: str, part: str) -> list[str]:
            return list(takewhile(lambda name: f"{name}.{part}" in tensors, (f"{group}.{n}" for n in count())))

        hidden = [layer(name) for name in numbered("hidden", "weight")]
        blocks = [
            GatedBlock(layer(f"{name}.up"), tensors[f"{name}.down.weight"]) for name in numbered("blocks", "up.weight")
        ]
        error = layer("error") if "error.weight" in tensors else None
        return cls(inputs, tuple(hidden), tuple(blocks), layer("output"), error)
