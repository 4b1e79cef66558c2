"""What a measurement was made with."""

import platform
from importlib.metadata import version
from importlib.util import find_spec


def versions(gnubg: str | None) -> dict[str, str]:
    found = {name: version(name) for name in ("barpoint", "numpy", "torch") if find_spec(name)}
    found |= {"gnubg": gnubg} if gnubg else {}
    return found | {"python": platform.python_version(), "machine": platform.machine()}
