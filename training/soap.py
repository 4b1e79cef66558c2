"""SOAP (Vyas et al., 2024): Adam in the eigenbases of each weight matrix's gradient covariances.

Unlike the published implementations, `step` keeps all its state in place on the device, so it can be recorded.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
_MEMORY = 0.99
_TINY = 1e-9
_STEPS_TO_FIND_BASES = 10
_STEPS_PER_TURN = 50


class _Moments:
    """One parameter's running means. A bias gets plain Adam."""

    def __init__(self, parameter: Tensor) -> None:
        self.parameter = parameter
        self._mean, self._rotated_square = torch.zeros_like(parameter), torch.zeros_like(parameter)
        sizes = parameter.shape if parameter.dim() == 2 else ()
        self._covariances = [parameter.new_zeros(size, size) for size in sizes]
        self._bases = [torch.eye(size, device=parameter.device) for size in sizes]

    def direction(self, gradient: Tensor) -> Tensor:
        mean = self._mean.lerp_(gradient, 1 - _MOMENTUM)
        if not self._bases:
            return self._scaled(gradient, mean)
        for covariance, side in zip(self._covariances, (gradient, gradient.T), strict=True):
            covariance.addmm_(side, side.T, beta=_MEMORY, alpha=1 - _MEMORY)
        left, right = self._bases
        return left @ self._scaled(left.T @ gradient @ right, left.T @ mean @ right) @ right.T

    def _scaled(self, gradient: Tensor, mean: Tensor) -> Tensor:
        return mean / self._rotated_square.lerp_(gradient.square(), 1 - _MEMORY).sqrt().add_(_TINY)

    def turn_bases(self) -> None:
        """One round of orthogonal iteration, with the second moments following their directions."""
        for axis, (covariance, basis) in enumerate(zip(self._covariances, self._bases, strict=True)):
            stretched = covariance @ basis
            order = (basis * stretched).sum(dim=0).argsort(descending=True)
            self._rotated_square.copy_(self._rotated_square.index_select(axis, order))
            basis.copy_(torch.linalg.qr(stretched[:, order]).Q)


class Soap:
    def __init__(self, parameters: Iterable[Tensor], rate: Tensor, weight_decay: float) -> None:
        self._moments = [_Moments(parameter) for parameter in parameters]
        self._rate = rate
        self._weight_decay = weight_decay
        self._steps = torch.zeros_like(rate)

    @torch.no_grad()
    def step(self) -> None:
        self._steps += 1
        unbiased = (1 - _MEMORY**self._steps).sqrt() / (1 - _MOMENTUM**self._steps)
        stride, kept = self._rate * unbiased, 1 - self._rate * self._weight_decay
        for moments in self._moments:
            parameter = moments.parameter
            assert parameter.grad is not None
            parameter.mul_(kept).addcmul_(moments.direction(parameter.grad), stride, value=-1)

    def turn_bases(self, steps_taken: int) -> None:
        """Call this between steps. It cannot be recorded, and does its slow work only now and then."""
        if steps_taken <= _STEPS_TO_FIND_BASES or steps_taken % _STEPS_PER_TURN == 0:
            for moments in self._moments:
                moments.turn_bases()
