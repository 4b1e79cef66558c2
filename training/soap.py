"""SOAP (Vyas et al., 2024): Adam in the eigenbases of each weight matrix's gradient covariances."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_MEMORY = 0.99
_TINY = 1e-9
_STEPS_TO_FIND_BASES = 10
_STEPS_PER_SAMPLE = 5
_STEPS_PER_TURN = 50

# One parameter's `steps`, the running `mean` and `square` of its gradient in its `bases`, and its `covariances`.
_State = dict[str, Any]


class Soap(torch.optim.Optimizer):
    def __init__(
        self, parameters: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype = torch.float32
    ) -> None:
        """Gradients are rotated in `dtype`. A bias has no bases, and so gets plain Adam."""
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                state = self.state[parameter] = self.state[parameter] or _new_state(parameter)
                state["steps"] += 1
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(self._direction(state, parameter.grad), alpha=group["lr"])

                early = state["steps"] <= _STEPS_TO_FIND_BASES
                if early or state["steps"] % _STEPS_PER_SAMPLE == 0:
                    _sample_covariances(state, parameter.grad)
                if early or state["steps"] % _STEPS_PER_TURN == 0:
                    _turn_bases(state)

    def _direction(self, state: _State, gradient: Tensor) -> Tensor:
        bases = [basis.to(self._dtype) for basis in state["bases"]]
        gradient = _into(bases, gradient)
        state["square"].lerp_(gradient.square(), 1 - _MEMORY)
        usual = (state["square"] / (1 - _MEMORY ** state["steps"])).sqrt_().add_(_TINY)
        # One strange board can give a gradient that is small in all, but huge in directions that are seldom used.
        # Adam would follow it at full speed in every one of them, so such a batch counts for less.
        surprise = (gradient / usual).square_().mean().clamp_(min=1)
        state["mean"].lerp_(gradient / surprise, 1 - _MOMENTUM)
        return _out_of(bases, state["mean"] / usual).div_(1 - _MOMENTUM ** state["steps"])


def _new_state(parameter: Tensor) -> _State:
    sizes = parameter.shape if parameter.dim() == 2 else ()
    return {
        "steps": 0,
        "mean": torch.zeros_like(parameter),
        "square": torch.zeros_like(parameter),
        "bases": [torch.eye(size, device=parameter.device) for size in sizes],
        "covariances": [parameter.new_zeros(size, size) for size in sizes],
    }


def _sample_covariances(state: _State, gradient: Tensor) -> None:
    kept = _MEMORY**_STEPS_PER_SAMPLE
    for axis, covariance in enumerate(state["covariances"]):
        side = gradient.movedim(axis, 0)
        covariance.addmm_(side, side.T, beta=kept, alpha=1 - kept)


def _turn_bases(state: _State) -> None:
    """One round of orthogonal iteration, with the moments following their directions."""
    mean = _out_of(state["bases"], state["mean"])
    for axis, (covariance, basis) in enumerate(zip(state["covariances"], state["bases"], strict=True)):
        stretched = covariance @ basis
        order = (basis * stretched).sum(dim=0).argsort(descending=True)
        state["square"] = state["square"].index_select(axis, order)
        basis.copy_(torch.linalg.qr(stretched[:, order]).Q)
    state["mean"] = _into(state["bases"], mean)


def _into(bases: list[Tensor], matrix: Tensor) -> Tensor:
    return (bases[0].T @ matrix.to(bases[0].dtype) @ bases[1]).float() if bases else matrix


def _out_of(bases: list[Tensor], matrix: Tensor) -> Tensor:
    return (bases[0] @ matrix.to(bases[0].dtype) @ bases[1].T).float() if bases else matrix
