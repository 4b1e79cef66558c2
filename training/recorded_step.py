"""A gradient step that a GPU replays from a recording."""

from collections.abc import Callable

import torch

_CALLS_BEFORE_RECORDING = 3


class RecordedStep:
    """On CUDA, records a step's kernels and replays them: launching each from Python takes longer than it runs.

    So whatever differs between calls must live in tensors that are changed in place.
    """

    def __init__(self, step: Callable[[], None], device: str) -> None:
        self._step = step
        self._stream = torch.cuda.Stream(device) if device.startswith("cuda") else None
        self._graph: torch.cuda.CUDAGraph | None = None
        self._calls = 0

    def __call__(self) -> None:
        self._calls += 1
        if self._stream is None:
            self._step()
        elif self._calls <= _CALLS_BEFORE_RECORDING:
            torch.cuda.synchronize(self._stream.device)
            with torch.cuda.stream(self._stream):
                self._step()
            self._stream.synchronize()
        else:
            if self._graph is None:
                self._graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self._graph, stream=self._stream):
                    self._step()
            self._graph.replay()
