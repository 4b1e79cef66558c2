"""Takes rollouts through their trials one after another, printing each and saving all as it goes."""

import json
from pathlib import Path

from barpoint.analysis.rollouts.output import rollout_object, rollout_table
from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.analysis.rollouts.saved import SavedRollouts, SaveTimer, is_saved_rollout
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.workers.pool import Pool
from barpoint.protocol.saving import Output

from . import options
from .console import Console

_SECONDS_BETWEEN_SAVES = 10


def checked_output(save: Path | None, resume: Path | None, force: bool, inputs: list[Path]) -> Output | None:
    """A saved rollout may be days of work, so it is replaced only by its own continuation."""
    if not (path := save or resume):
        return None
    is_resumed = bool(resume and path.exists() and path.samefile(resume))
    if not (force or is_resumed) and path.is_file() and is_saved_rollout(path):
        raise InputError(f"{path} holds a rollout; go on with it by --resume, or give --force to replace it")
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not a plain file, so a rollout could not be resumed from it")
    Output(path, force=force or is_resumed).check(inputs)
    return Output(path, is_saved_rollout, force, continues=True)


class RolloutRun:
    def __init__(
        self, saved: SavedRollouts, output: Output | None, console: Console, as_json: bool, is_quiet: bool
    ) -> None:
        self._saved, self._output, self._console, self._as_json = saved, output, console, as_json
        self._is_quiet = is_quiet
        self._timer = SaveTimer(_SECONDS_BETWEEN_SAVES)

    def print_results(self) -> None:
        for rollout in self._saved.rollouts:
            rollout.recount()
            self._print(rollout, interrupted=False)

    def run(self, engine: Engine, pool: Pool) -> None:
        """Whatever stops it, the trials that have been played are saved."""
        settings, rollouts = self._saved.settings, self._saved.rollouts
        self._save()
        try:
            with options.progress_bar(settings.trials * len(rollouts), "trials") as bar:
                for number, rollout in enumerate(rollouts):
                    try:
                        for report in rollout.run(engine, pool):
                            bar.update(number * settings.trials + report.trials - bar.n)
                            self._save_if_due()
                    except KeyboardInterrupt:
                        self._print(rollout, interrupted=True)
                        raise
                    self._print(rollout, interrupted=False)
        finally:
            self._save(is_final=True)

    def _save_if_due(self) -> None:
        if self._timer.is_due:
            try:
                self._save()
            except BarpointError as error:
                self._console.warn(f"{error}; the rollout goes on")

    def _save(self, is_final: bool = False) -> None:
        with self._timer.saving():
            if self._output:
                self._output.write(self._saved.encode(), is_final)

    def _print(self, rollout: Rollout, interrupted: bool) -> None:
        if self._is_quiet:
            return
        if self._as_json:
            self._console.print(json.dumps(rollout_object(rollout.report()) | {"interrupted": interrupted}) + "\n")
            return
        gap = "" if rollout is self._saved.rollouts[0] else "\n"
        self._console.print(gap + rollout_table(rollout.report()) + ("\nInterrupted.\n" if interrupted else "\n"))
