"""A run's folder, which has one writer and one recipe."""

import json
import pickle
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import MISSING, asdict, fields
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.weights import Weights, load_weights
from barpoint.engine.replacing import UNFINISHED, replacing

from .recipe import Recipe

CHECKPOINT = "weights.safetensors"
METRICS = "metrics.jsonl"
STATE_FORMAT_VERSION = 1
# Exact, so that a copy which the user has put beside one is not taken for an older state.
_STATE_FILES = f"state-[0-9]*-{'[0-9a-f]' * 12}.pt"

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
            # What a killed run was writing may be hundreds of megabytes.
            for unfinished in self.path.glob(UNFINISHED):
                unfinished.unlink()
            yield

    def checkpoint(self) -> Weights | None:
        return load_weights(self.path / CHECKPOINT) if (self.path / CHECKPOINT).exists() else None

    def keep_checkpoint(self) -> Path:
        number = 1
        while (copy := self.path / f"before-change-{number}.safetensors").exists():
            number += 1
        return shutil.copyfile(self.path / CHECKPOINT, copy)

    def state(self, checkpoint: Weights) -> dict[str, Any] | None:
        """What was saved with that checkpoint, if it is still there."""
        path = self._state_path(checkpoint)
        if not path.exists():
            return None
        advice = "remove it to resume from the weights alone"
        try:
            # torch writes a checksum for each part, but does not look at them.
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():
                    raise zipfile.BadZipFile
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, ValueError, pickle.UnpicklingError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is damaged; {advice}") from error
        if state["format_version"] != STATE_FORMAT_VERSION:
            raise InputError(f"{path} has format {state['format_version']}; upgrade barpoint, or {advice}")
        return state

    def save_checkpoint(self, weights: Weights, state: dict[str, Any]) -> None:
        """The older state goes last, so the weights have their own state wherever a kill falls."""
        with replacing(path := self._state_path(weights)) as file:
            torch.save({"format_version": STATE_FORMAT_VERSION} | state, file)
        save_weights(weights, self.path / CHECKPOINT)
        for older in set(self.path.glob(_STATE_FILES)) - {path}:
            # If Windows has it locked, it goes with the next checkpoint.
            with suppress(PermissionError):
                older.unlink()

    def save_snapshot(self, weights: Weights, games: int) -> None:
        save_weights(weights, self.path / f"games-{games:09d}.safetensors")

    def _state_path(self, checkpoint: Weights) -> Path:
        positions = checkpoint.training.get("progress", {}).get("positions", 0)
        return self.path / f"state-{positions}-{checkpoint.fingerprint}.pt"

    def log(self, metrics: dict[str, float]) -> None:
        with (self.path / METRICS).open("a") as log:
            print(json.dumps(metrics), file=log)


def save_weights(weights: Weights, path: Path) -> None:
    with replacing(path) as file:
        file.write(weights.encode())


def recipe_changes(stored: dict[str, Any], recipe: Recipe) -> dict[str, str]:
    """The changes in words, by setting. A setting that the stored recipe is too old to have counts as its default."""
    defaults = {field.name: field.default for field in fields(Recipe) if field.default is not MISSING}
    old, new = (json.loads(json.dumps(settings)) for settings in (defaults | stored, asdict(recipe)))
    changed = [name for name in new if old.get(name) != new[name] and name not in _FREE_SETTINGS]
    return {name: f"{name} from {json.dumps(old.get(name))} to {json.dumps(new[name])}" for name in changed}
