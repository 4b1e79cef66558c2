"""A training run: hands out self-play, and learns from what comes back."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.workers.pool import INLINE, Pool

from .cube_play import cube_play
from .experience import Experience
from .growth import fit_to_recipe
from .learner import Learner
from .recipe import Recipe
from .run_folder import CHECKPOINT, RunFolder, recipe_changes
from .selfplay import self_play


@dataclass
class Progress:
    """Kept in the checkpoint. Only `run_games` starts again when a new run begins from older weights."""

    run_games: int = 0
    games: int = 0
    positions: int = 0
    cpu_seconds: float = 0.0


class Trainer:
    """Resumes the run in `folder` if there is one; else starts from `start_from`, or from nothing."""

    def __init__(
        self,
        recipe: Recipe,
        folder: RunFolder,
        start_from: Weights | None,
        teacher: Weights | None,
        seed: int,
        device: str,
        force: bool = False,
    ) -> None:
        if (recipe.targets == "teacher") != (teacher is not None):
            raise InputError('--teacher FILE and a recipe with targets = "teacher", such as student, go together')
        self._recipe = recipe
        self._folder = folder
        self._teacher = teacher
        self._device = device
        self._origin = start_from.training.get("progress", {}) if start_from else None
        checkpoint = folder.checkpoint()
        stored = checkpoint or start_from or Weights({})
        self.progress = Progress(**stored.training.get("progress", {}))
        self._resumed = checkpoint is not None
        self._changes: list[str] = []
        if checkpoint:
            self._check_resumption(checkpoint.training, force)
        else:
            self.progress.run_games = 0

        torch.manual_seed(seed)
        torch.set_num_threads(1)
        # The position count keeps a resumed run from replaying the dice it has already seen.
        self._rng = np.random.default_rng([seed, self.progress.positions])
        self._networks = fit_to_recipe(stored.networks, recipe, self._rng)
        if teacher:
            self._borrow_from(teacher)
        seen = self.progress.positions if recipe.roles[0] in stored.networks else 0
        self._learner = Learner(self._networks, seen, recipe, self._rng, device)
        self._equity_errors: list[float] = []
        self._pruning_losses: list[float] = []

    def run(
        self,
        pool: Pool,
        on_note: Callable[[str], object],
        on_progress: Callable[[Progress], object],
        on_metrics: Callable[[dict[str, float]], object],
        checkpoint_seconds: float,
    ) -> None:
        with self._folder.claimed():
            self._begin(on_note)
            tasks = deque(self._hand_out(pool, None) for _ in range(pool.size + (pool.size > 1)))
            saved_at = time.monotonic()
            try:
                while self.progress.run_games < self._recipe.games:
                    experience = tasks.popleft().result()
                    tasks.append(self._hand_out(pool, experience.unfinished))
                    self._learn(experience)
                    on_progress(self.progress)
                    if time.monotonic() - saved_at >= checkpoint_seconds:
                        self._checkpoint(on_metrics)
                        saved_at = time.monotonic()
            finally:
                self._checkpoint(on_metrics)

    def _begin(self, on_note: Callable[[str], object]) -> None:
        if self._resumed:
            at = f"game {self.progress.run_games:,} of {self._recipe.games:,}"
            on_note(f"Resuming {self._folder.path} from its own checkpoint, at {at}")
        if self._changes:
            on_note(f"Changing {', '.join(self._changes)}. The checkpoint is kept as {self._folder.keep_checkpoint()}")
        if (sizes := self._networks[self._recipe.roles[0]].hidden_sizes) != self._recipe.hidden:
            on_note(f"The stored network is larger than the recipe's, so its layers are {list(sizes)}")

    def _borrow_from(self, teacher: Weights) -> None:
        """A student learns only the value of contact."""
        others = {role: network for role, network in teacher.networks.items() if role != "value"}
        if "cube" in others and others["cube"].inputs != self._recipe.inputs:
            del others["cube"]
        self._networks |= others

    def _check_resumption(self, training: dict[str, Any], force: bool) -> None:
        path = self._folder.path
        if self._origin is not None and training.get("origin", self._origin) != self._origin:
            raise InputError(f"{path} holds a run that began from other weights; drop --from, or choose another --out")
        self._origin = training.get("origin", self._origin)
        self._changes = recipe_changes(training.get("recipe", {}), self._recipe)
        if self._teacher and training.get("teacher", self._teacher.training) != self._teacher.training:
            self._changes.append("the teacher")
        if self._changes and not force:
            listed = ", ".join(self._changes)
            raise InputError(f"this would change the run in {path}: {listed}; give --force, or another --out")

    def _hand_out(self, pool: Pool, boards: torch.Tensor | None) -> Future[Experience]:
        seed = self._rng.integers(2**63, size=2).tolist()
        weights, device = self._teacher or Weights(self._networks), self._device
        # Another process may have a device that the learner cannot reach.
        return pool.executor.submit(
            _play, weights, self._recipe, boards, seed, device, device if pool is INLINE else "cpu"
        )

    def _learning_rate(self) -> float:
        recipe = self._recipe
        rates = recipe.learning_rate, recipe.final_learning_rate
        return float(np.interp(self.progress.run_games, (0, recipe.games), rates))

    def _learn(self, experience: Experience) -> None:
        started, progress = time.thread_time(), self.progress
        self._equity_errors += self._learner.learn(experience, self._learning_rate())
        self._networks = self._networks | self._learner.networks()
        self._pruning_losses.append(experience.pruning_loss)
        progress.positions += experience.positions
        progress.cpu_seconds += experience.cpu_seconds + time.thread_time() - started
        progress.games += experience.games_finished
        progress.run_games += experience.games_finished
        every = self._recipe.snapshot_games
        if every and progress.run_games % every < experience.games_finished:
            self._save(f"games-{progress.run_games // every * every:09d}.safetensors")

    def _save(self, name: str) -> None:
        training = {"progress": asdict(self.progress), "recipe": asdict(self._recipe), "origin": self._origin}
        if self._teacher:
            training["teacher"] = self._teacher.training
        self._folder.save(Weights(self._networks, training), name)

    def _checkpoint(self, on_metrics: Callable[[dict[str, float]], object]) -> None:
        self._save(CHECKPOINT)
        if not self._equity_errors:
            return
        metrics = asdict(self.progress) | {
            "learning_rate": self._learning_rate(),
            "equity_error": fmean(self._equity_errors) ** 0.5,
            "pruning_loss": fmean(self._pruning_losses),
        }
        self._folder.log(metrics)
        on_metrics(metrics)
        self._equity_errors, self._pruning_losses = [], []


def _play(
    weights: Weights, recipe: Recipe, boards: torch.Tensor | None, seed: list[int], device: str, home: str
) -> Experience:
    torch.set_num_threads(1)
    started = time.thread_time()
    experience = (cube_play if recipe.learns == "cube" else self_play)(weights, recipe, boards, seed, device)
    experience.cpu_seconds = time.thread_time() - started
    return experience.to(home)
