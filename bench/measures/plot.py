"""A benchmark's plot."""

import io
from pathlib import Path

from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.saving import Output


class Plot:
    """Made before anything is measured, so that a missing library or a bad file name costs no time."""

    def __init__(self, path: Path, kind: str, force: bool, labels: dict[str, str]) -> None:
        """An earlier plot of the same `kind` is known by its metadata."""
        try:
            from matplotlib.figure import Figure
        except ImportError as error:
            raise BarpointError('the plot needs matplotlib: in the checkout, run pip install ".[plot]"') from error
        if path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"the plot is a .png, .svg or .pdf file, not {path}")
        self._output = Output(path, lambda earlier: kind.encode() in earlier.read_bytes(), force).check()
        self._kind = kind
        self._figure = Figure(figsize=(8, 4.5), dpi=110, layout="constrained")
        self.axes = self._figure.add_subplot(**labels)
        self.axes.grid(alpha=0.3)

    def save(self) -> None:
        picture = io.BytesIO()
        self._figure.savefig(picture, format=self._output.path.suffix[1:], metadata={"Title": self._kind})
        self._output.write(picture.getvalue())
