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
from barpoint.engine.evaluation.network import Network
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import Boards
from barpoint.engine.workers.pool import Pool
from barpoint.engine.workers.waiting import awaited

from .cube_play import cube_play
from .distillation import distillation_play
from .experience import Experience
from .growth import fit_to_recipe
from .learner import Learner
from .recipe import Recipe
from .run_folder import RunFolder, recipe_changes
from .selfplay import self_play

# Changing one of these makes the optimiser's state or the stored examples useless.
_STATE_SETTINGS = {"learns", "optimiser", "targets", "rivals"}


@dataclass
class TrainingProgress:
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
        self._recipe = recipe
        self._folder = folder
        self._teacher = teacher
        self._seed = seed
        self._resumed = folder.checkpoint()
        stored = self._resumed or start_from or Weights({})
        self.progress = TrainingProgress(**stored.training.get("progress", {}))
        # What the run began from and who taught it, to hold a resumed run to the same.
        self._sources = {"origin": start_from.training.get("progress", {}) if start_from else None}
        if teacher:
            self._sources["teacher"] = teacher.training
        self._changes: dict[str, str] = {}
        if self._resumed:
            self._check_resumption(self._resumed.training, force)
        else:
            self.progress.run_games = 0
        self._check_teacher()

        torch.set_num_threads(1)
        self._networks = fit_to_recipe(stored.networks | self._borrowed(), recipe, self._rng(0))
        self._keeps_state = _shapes(self._networks) == _shapes(stored.networks) and not _STATE_SETTINGS & {
            *self._changes
        }
        self._learners = {
            role: Learner(role, network, self.progress.positions if role in stored.networks else 0, recipe, device)
            for role, network in self._networks.items()
            if role in recipe.roles
        }
        # The games that each task carries on, in the order in which the tasks come back.
        self._unfinished: deque[Boards | None] = deque()
        self._equity_errors: list[float] = []
        self._pruning_losses: list[float] = []

    def run(
        self,
        pool: Pool,
        on_note: Callable[[str], object],
        on_progress: Callable[[TrainingProgress], object],
        on_metrics: Callable[[dict[str, float]], object],
        checkpoint_seconds: float,
    ) -> None:
        with self._folder.claimed():
            # One task waits, so that no worker stands idle while the learner is busy.
            self._begin(pool.size + (pool.size > 1), on_note)
            tasks: deque[Future[Experience]] = deque()
            saved_at = time.monotonic()
            try:
                while self.progress.run_games < self._recipe.games:
                    tasks.extend(self._hand_out(pool, place) for place in range(len(tasks), len(self._unfinished)))
                    self._learn(awaited(tasks.popleft()))
                    on_progress(self.progress)
                    if time.monotonic() - saved_at >= checkpoint_seconds:
                        self._checkpoint(on_metrics)
                        saved_at = time.monotonic()
            finally:
                self._checkpoint(on_metrics)

    def _begin(self, task_count: int, on_note: Callable[[str], object]) -> None:
        unfinished: list[Boards | None] = []
        if self._resumed:
            at = f"game {self.progress.run_games:,} of {self._recipe.games:,}"
            on_note(f"Resuming {self._folder.path} from its own checkpoint, at {at}")
            if self._changes:
                listed = ", ".join(self._changes.values())
                on_note(f"Changing {listed}. The checkpoint is kept as {self._folder.keep_checkpoint()}")
            if state := self._keeps_state and self._folder.state(self._resumed):
                for role in self._learners.keys() & state["learners"].keys():
                    self._learners[role].restore(state["learners"][role])
                unfinished = [boards.numpy() for boards in state["unfinished"] if len(boards) == self._recipe.tables]
            else:
                on_note("The optimiser and the replay buffer start afresh")
        self._unfinished = deque((unfinished + [None] * task_count)[:task_count])

        network = self._networks[self._recipe.roles[0]]
        if (network.hidden_sizes, network.block_sizes) != (self._recipe.hidden, self._recipe.blocks):
            blocks = f", and its blocks {list(network.block_sizes)}" if network.blocks else ""
            layers = f"its layers are {list(network.hidden_sizes)}{blocks}"
            on_note(f"The stored network is larger than the recipe's, so {layers}")

    def _check_teacher(self) -> None:
        recipe = self._recipe
        if self._teacher and not recipe.needs_teacher(games_played=0):
            raise InputError('--teacher is for a recipe with teacher_games or targets = "teacher"')
        if not self._teacher and recipe.needs_teacher(self.progress.run_games):
            instead = "" if recipe.targets == "teacher" else ", or --set teacher_games=0 for self-play from the start"
            raise InputError(f"this recipe learns from other weights: give --teacher FILE{instead}")

    def _borrowed(self) -> dict[str, Network]:
        """A student takes over those of its teacher's networks that it does not learn."""
        networks = self._teacher.networks if self._teacher else {}
        others = {role: network for role, network in networks.items() if role not in self._recipe.roles}
        if "cube" in others and "value" not in others and others["cube"].inputs != self._recipe.inputs:
            del others["cube"]
        return others

    def _check_resumption(self, training: dict[str, Any], force: bool) -> None:
        path, given = self._folder.path, self._sources
        self._sources = given | {name: training[name] for name in ("origin", "teacher") if name in training}
        if given["origin"] not in (None, self._sources["origin"]):
            raise InputError(f"{path} holds a run that began from other weights; drop --from, or choose another --out")
        self._changes = recipe_changes(training.get("recipe", {}), self._recipe)
        if self._teacher and given["teacher"] != self._sources["teacher"]:
            self._changes["teacher"], self._sources["teacher"] = "the teacher", given["teacher"]
        if self._changes and not force:
            listed = ", ".join(self._changes.values())
            raise InputError(f"this would change the run in {path}: {listed}; give --force, or another --out")

    def _rng(self, stream: int) -> np.random.Generator:
        """It depends on how far the run has come, so a resumed run draws what an unbroken one would."""
        return np.random.default_rng([self._seed, self.progress.positions, stream])

    def _hand_out(self, pool: Pool, place: int) -> Future[Experience]:
        teacher = self._teacher if self._recipe.needs_teacher(self.progress.run_games) else None
        player = teacher or Weights(self._networks)
        return pool.executor.submit(_play, player, self._recipe, self._unfinished[place], self._rng(1 + place))

    def _learning_rate(self) -> float:
        recipe = self._recipe
        rates = recipe.learning_rate, recipe.final_learning_rate
        return float(np.interp(self.progress.run_games, (0, recipe.games), rates))

    def _learn(self, experience: Experience) -> None:
        started, progress, rng = time.thread_time(), self.progress, self._rng(0)
        for role, examples in experience.examples.items():
            self._equity_errors += self._learners[role].learn(examples, self._learning_rate(), rng)
        self._take_learned_networks()
        self._unfinished.popleft()
        self._unfinished.append(experience.unfinished)
        self._pruning_losses.append(experience.pruning_loss)
        progress.positions += experience.positions
        progress.cpu_seconds += experience.cpu_seconds + time.thread_time() - started
        progress.games += experience.games_finished
        progress.run_games += experience.games_finished
        every = self._recipe.snapshot_games
        if every and progress.run_games % every < experience.games_finished:
            self._folder.save_snapshot(self._weights(), progress.run_games // every * every)

    def _take_learned_networks(self) -> None:
        self._networks = self._networks | {role: learner.network() for role, learner in self._learners.items()}

    def _weights(self) -> Weights:
        training = {"progress": asdict(self.progress), "recipe": asdict(self._recipe), **self._sources}
        return Weights(self._networks, training)

    def _checkpoint(self, on_metrics: Callable[[dict[str, float]], object]) -> None:
        # This refuses weights that are no longer finite, which leaves the last good checkpoint in place.
        self._take_learned_networks()
        state = {
            "learners": {role: learner.state() for role, learner in self._learners.items()},
            "unfinished": [torch.from_numpy(boards) for boards in self._unfinished if boards is not None],
        }
        self._folder.save_checkpoint(self._weights(), state)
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


def _shapes(networks: dict[str, Network]) -> dict[str, list[tuple[int, ...]]]:
    return {role: [tensor.shape for tensor in network.tensors().values()] for role, network in networks.items()}


def _play(weights: Weights, recipe: Recipe, boards: Boards | None, rng: np.random.Generator) -> Experience:
    torch.set_num_threads(1)
    started = time.thread_time()
    play = distillation_play if recipe.targets == "teacher" else cube_play if "cube" in recipe.learns else self_play
    experience = play(weights, recipe, boards, rng)
    experience.cpu_seconds = time.thread_time() - started
    return experience
