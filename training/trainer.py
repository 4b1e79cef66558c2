"""A training run: hands out self-play, learns from what comes back, and keeps the run's folder."""

import copy
import json
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.weights import Weights, load_weights, save_weights
from barpoint.engine.workers.pool import INLINE, Pool

from .growth import fit_to_recipe
from .learner import Learner
from .recipe import Recipe
from .selfplay import Experience, self_play, self_play_elsewhere
from .starts import starting_boards

CHECKPOINT = "weights.safetensors"
METRICS = "metrics.jsonl"


@dataclass
class Progress:
    """Kept in the checkpoint. Only `run_games` starts again when a new run begins from older weights."""

    run_games: int = 0
    games: int = 0
    positions: int = 0
    cpu_seconds: float = 0.0


class Trainer:
    def __init__(
        self, recipe: Recipe, folder: Path, start_from: Path | None, teacher: Path | None, seed: int, device: str
    ) -> None:
        """Resumes the run in `folder` if there is one; else starts from `start_from`, or from nothing."""
        if (recipe.targets == "teacher") != (teacher is not None):
            raise InputError('--teacher FILE and a recipe with targets = "teacher", such as student, go together')
        self._teacher = load_weights(teacher) if teacher else None
        self._recipe = recipe
        self._folder = folder
        self._device = device
        self.resumed = (folder / CHECKPOINT).exists()
        source = folder / CHECKPOINT if self.resumed else start_from
        stored = load_weights(source) if source else None
        self.progress = Progress(**stored.training.get("progress", {})) if stored else Progress()
        if not self.resumed:
            self.progress.run_games = 0

        torch.manual_seed(seed)
        torch.set_num_threads(1)
        # The position count keeps a resumed run from replaying the dice it has already seen.
        self._rng = np.random.default_rng([seed, self.progress.positions])
        self._weights = fit_to_recipe(stored, recipe)
        if self._teacher:
            self._weights.policy = self._teacher.policy
        self._learner = Learner(self._weights, recipe, self._rng, device)
        self._equity_errors: list[float] = []
        self._pruning_losses: list[float] = []

    def run(
        self,
        pool: Pool,
        on_progress: Callable[[Progress], object],
        on_metrics: Callable[[dict[str, float]], object],
        checkpoint_seconds: float,
    ) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        recipe = self._recipe
        tasks = deque(
            self._hand_out(pool, torch.from_numpy(starting_boards(self._rng, recipe.tables, recipe.unusual_starts)))
            for _ in range(pool.size + (pool.size > 1))
        )
        saved_at = time.monotonic()
        try:
            while self.progress.run_games < recipe.games:
                experience = tasks.popleft().result()
                tasks.append(self._hand_out(pool, experience.unfinished))
                self._learn(experience)
                on_progress(self.progress)
                if time.monotonic() - saved_at >= checkpoint_seconds:
                    self._checkpoint(on_metrics)
                    saved_at = time.monotonic()
        finally:
            self._checkpoint(on_metrics)

    def _hand_out(self, pool: Pool, boards: torch.Tensor) -> Future[Experience]:
        seed = self._rng.integers(2**63, size=2).tolist()
        # A copy, because the executor may pickle it while the learner is changing the original.
        weights = copy.deepcopy(self._teacher or self._weights)
        task = self_play if pool is INLINE else self_play_elsewhere
        return pool.executor.submit(task, weights, self._recipe, boards, seed, self._device)

    def _learning_rate(self) -> float:
        recipe = self._recipe
        rates = recipe.learning_rate, recipe.final_learning_rate
        return float(np.interp(self.progress.run_games, (0, recipe.games), rates))

    def _learn(self, experience: Experience) -> None:
        started, progress = time.thread_time(), self.progress
        progress.positions += len(experience.targets)
        if (error := self._learner.learn(experience, self._learning_rate(), progress.positions)) is not None:
            self._equity_errors.append(error)
        self._pruning_losses.append(experience.pruning_loss)
        progress.cpu_seconds += experience.cpu_seconds + time.thread_time() - started
        progress.games += experience.games_finished
        progress.run_games += experience.games_finished
        every = self._recipe.snapshot_games
        if every and progress.run_games % every < experience.games_finished:
            self._save(f"games-{progress.run_games // every * every:09d}.safetensors")

    def _save(self, name: str) -> None:
        training = {"progress": asdict(self.progress), "recipe": asdict(self._recipe)}
        if self._teacher:
            training["teacher"] = self._teacher.training
        save_weights(Weights(self._weights.value, self._weights.policy, training), self._folder / name)

    def _checkpoint(self, on_metrics: Callable[[dict[str, float]], object]) -> None:
        self._save(CHECKPOINT)
        if not self._equity_errors:
            return
        metrics = asdict(self.progress) | {
            "learning_rate": self._learning_rate(),
            "equity_error": fmean(self._equity_errors) ** 0.5,
            "pruning_loss": fmean(self._pruning_losses),
        }
        with (self._folder / METRICS).open("a") as log:
            print(json.dumps(metrics), file=log)
        on_metrics(metrics)
        self._equity_errors, self._pruning_losses = [], []
