"""A run's folder, which has one writer and one recipe."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, asdict, fields
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.weights import Weights, load_weights, save_weights

from .recipe import Recipe

CHECKPOINT = "weights.safetensors"
METRICS = "metrics.jsonl"

# A run may be made longer or shorter without becoming another.
_FREE_SETTINGS = ("games", "format_version")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """The claim ends with the process too, however that ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout as error:
            raise InputError(f"another run is writing to {self.path}; stop it, or choose another --out") from error
        with lock:
            yield

    def checkpoint(self) -> Weights | None:
        return load_weights(self.path / CHECKPOINT) if (self.path / CHECKPOINT).exists() else None

    def keep_checkpoint(self) -> Path:
        number = 1
        while (copy := self.path / f"before-change-{number}.safetensors").exists():
            number += 1
        return shutil.copyfile(self.path / CHECKPOINT, copy)

    def save(self, weights: Weights, name: str = CHECKPOINT) -> None:
        save_weights(weights, self.path / name)

    def log(self, metrics: dict[str, float]) -> None:
        with (self.path / METRICS).open("a") as log:
            print(json.dumps(metrics), file=log)


def recipe_changes(stored: dict[str, Any], recipe: Recipe) -> list[str]:
    """In words. A setting that the stored recipe is too old to have counts as its default."""
    defaults = {field.name: field.default for field in fields(Recipe) if field.default is not MISSING}
    old, new = (json.loads(json.dumps(settings)) for settings in (defaults | stored, asdict(recipe)))
    changed = [name for name in new if old.get(name) != new[name] and name not in _FREE_SETTINGS]
    return [f"{name} from {json.dumps(old.get(name))} to {json.dumps(new[name])}" for name in changed]
