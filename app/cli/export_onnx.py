"""`barpoint export-onnx`."""

from pathlib import Path

import click

from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.saving import Output, begins_with

from . import options

# ONNX's first two fields: the format's version, and the name of the program that wrote the file.
_is_export = begins_with(rb"\x08.\x12\x08barpoint")


@click.command()
@click.argument("file", type=options.ANY_PATH)
@click.option("--small", is_flag=True, help="For contact, the small network in place of the large one.")
@options.weights_option
@options.force_option
def export_onnx(file: Path, small: bool, weights: Path | None, force: bool) -> None:
    """Write the value networks to FILE, for other programs to run."""
    try:
        from barpoint.protocol.onnx_file import write_onnx
    except ImportError as error:
        raise BarpointError('this command needs onnx: in the checkout, run pip install ".[onnx]"') from error

    output = Output(file, _is_export, force).check([weights] if weights else [])
    loaded, role = options.load_engine(weights).weights, "small_value" if small else "value"
    if role not in loaded.networks:
        raise InputError("these weights have no small network")
    output.write(write_onnx(loaded, role))
