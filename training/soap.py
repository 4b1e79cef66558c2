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
_STEPS_PER_SAMPLE = 5
_STEPS_PER_TURN = 50


class _Moments:
    """One parameter's running means, in its bases. A bias gets plain Adam."""

    def __init__(self, parameter: Tensor, dtype: torch.dtype) -> None:
        self.parameter = parameter
        self._mean, self._square = torch.zeros_like(parameter), torch.zeros_like(parameter)
        sizes = parameter.shape if parameter.dim() == 2 else ()
        self._covariances = [parameter.new_zeros(size, size) for size in sizes]
        self._bases = [torch.eye(size, device=parameter.device, dtype=dtype) for size in sizes]

    def direction(self, gradient: Tensor) -> Tensor:
        gradient = self._into_bases(gradient)
        self._mean.lerp_(gradient, 1 - _MOMENTUM)
        self._square.lerp_(gradient.square(), 1 - _MEMORY)
        return self._out_of_bases(self._mean / self._square.sqrt().add_(_TINY))

    def sample_covariances(self, gradient: Tensor) -> None:
        kept = _MEMORY**_STEPS_PER_SAMPLE
        for axis, covariance in enumerate(self._covariances):
            side = gradient.movedim(axis, 0)
            covariance.addmm_(side, side.T, beta=kept, alpha=1 - kept)

    def turn_bases(self) -> None:
        """One round of orthogonal iteration, with the moments following their directions."""
        mean = self._out_of_bases(self._mean)
        for axis, (covariance, basis) in enumerate(zip(self._covariances, self._bases, strict=True)):
            stretched = covariance @ basis.float()
            order = (basis * stretched).sum(dim=0).argsort(descending=True)
            self._square.copy_(self._square.index_select(axis, order))
            basis.copy_(torch.linalg.qr(stretched[:, order]).Q)
        self._mean.copy_(self._into_bases(mean))

    def _into_bases(self, matrix: Tensor) -> Tensor:
        if not self._bases:
            return matrix
        left, right = self._bases
        return (left.T @ matrix.to(left.dtype) @ right).float()

    def _out_of_bases(self, matrix: Tensor) -> Tensor:
        if not self._bases:
            return matrix
        left, right = self._bases
        return (left @ matrix.to(left.dtype) @ right.T).float()


class Soap:
    def __init__(
        self, parameters: Iterable[Tensor], rate: Tensor, weight_decay: float, dtype: torch.dtype = torch.float32
    ) -> None:
        """Gradients are rotated in `dtype`."""
        self._moments = [_Moments(parameter, dtype) for parameter in parameters]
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
        early = steps_taken <= _STEPS_TO_FIND_BASES
        for moments in self._moments:
            if early or steps_taken % _STEPS_PER_SAMPLE == 0:
                assert moments.parameter.grad is not None
                moments.sample_covariances(moments.parameter.grad)
            if early or steps_taken % _STEPS_PER_TURN == 0:
                moments.turn_bases()
