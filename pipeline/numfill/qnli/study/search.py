"""The random search for hyperparameters within one configuration.

optuna draws the values and prunes, but it stores nothing. Finished trials go into our journal and
are replayed into optuna. So a search resumes under any version of optuna, and a trial that was
killed is drawn again with the same values.
"""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from numfill.errors import NumfillError
from numfill.host import SharedContext
from numfill.qnli.settings import QnliRecipe
from numfill.qnli.study.configurations import TRIALS_FILE, Bounds, Configuration, Trial
from numfill.qnli.study.training_loop import DivergedError, TrainingData, train_network
from numfill.storage import formats
from numfill.storage.digests import digest
from numfill.storage.journal import Journal
from numfill.storage.json_files import write_records

log = logging.getLogger(__name__)

_OPTUNA_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED}
# A network's first epochs say little about where it will end.
_EPOCHS_BEFORE_PRUNING = 6
# A narrowed range reaches this factor beyond the values of the better trials.
_NARROWING_MARGIN = 1.25


@contextmanager
def _log_only_optuna_errors() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


# optuna announces every new study, and the replay makes one for each trial.
_quiet_optuna = SharedContext(_log_only_optuna_errors)


@dataclass(frozen=True)
class Search:
    recipe: QnliRecipe
    configuration: Configuration
    data: TrainingData
    out: Path

    def run(self) -> list[Trial]:
        """Run the trials that are still missing. Leave their list and the best model in `out`."""
        journal = Journal(self.out, formats.SEARCH_TRIALS, None, Trial)
        trials: list[Trial] = []
        bounds = widest = self.configuration.bounds(self.recipe.search.ranges)
        for round_number, draws in enumerate(self.recipe.search.draws, start=1):
            for _ in range(draws):
                key = str(len(trials))
                if key not in journal.entries:
                    with _quiet_optuna():
                        trial = self._run_trial(trials, round_number, bounds)
                    journal.add({key: asdict(trial)})
                trials.append(Trial(**journal.entries[key]))
            bounds = narrowed(widest, trials)
        best = max(trials, key=lambda trial: trial.accuracy)
        if best.state == "diverged":
            raise NumfillError(
                f"{self.configuration.name}: no trial's loss stayed a number. "
                "Lower search.ranges.learning_rate."
            )
        self._keep_only_model_of(best)
        write_records(self.out / TRIALS_FILE, trials)
        return trials

    def _run_trial(self, earlier: Sequence[Trial], round_number: int, bounds: Bounds) -> Trial:
        number, name = len(earlier), self.configuration.name
        seed = int(digest(self.recipe.seed, name, number)[:8], 16)
        draw = _replay_into_optuna(earlier, seed).ask(_distributions(bounds))
        settings = self.configuration.network_settings(self.recipe).model_copy(update=draw.params)
        state, curve = "complete", []

        def should_continue(epoch: int, accuracy: float) -> bool:
            nonlocal state
            curve.append(accuracy)
            draw.report(accuracy, epoch)
            if self.recipe.search.prune and draw.should_prune():
                state = "pruned"
            return state == "complete"

        try:
            model, accuracy = train_network(
                self.configuration.architecture, settings, self.data, seed, should_continue
            )
        except DivergedError:
            state, accuracy = "diverged", 0
        else:
            if all(accuracy > trial.accuracy for trial in earlier if trial.state != "diverged"):
                model.save(self.out / f"trial-{number}")
        log.info("%s: trial %d, %s after %d epochs", name, number, state, len(curve))
        return Trial(number, round_number, draw.params, state, accuracy, curve)

    def _keep_only_model_of(self, best: Trial) -> None:
        # The files move one by one, so that a run which stops here can finish the move later.
        for file in self.out.glob(f"trial-{best.number}/model.*"):
            file.replace(self.out / file.name)
        for folder in self.out.glob("trial-*"):
            shutil.rmtree(folder)


def narrowed(widest: Bounds, trials: Sequence[Trial]) -> Bounds:
    """Narrow each range to the better half of the trials, with a margin, but within `widest`."""
    best_first = sorted(trials, key=lambda trial: -trial.accuracy)
    better_half = best_first[: (len(trials) + 1) // 2]
    bounds: Bounds = {}
    for name, (lowest, highest) in widest.items():
        values = [trial.parameters[name] for trial in better_half]
        low = max(lowest, min(values) / _NARROWING_MARGIN)
        high = min(highest, max(values) * _NARROWING_MARGIN)
        bounds[name] = (round(low), round(high)) if isinstance(lowest, int) else (low, high)
    return bounds


def _replay_into_optuna(earlier: Sequence[Trial], seed: int) -> optuna.Study:
    """Make a study that knows the earlier learning curves, which its pruner compares against."""
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.RandomSampler(seed),
        pruner=optuna.pruners.MedianPruner(
            n_startup_trials=1, n_warmup_steps=_EPOCHS_BEFORE_PRUNING
        ),
    )
    study.add_trials(
        optuna.trial.create_trial(
            state=_OPTUNA_STATES[trial.state],
            value=trial.accuracy,
            intermediate_values=dict(enumerate(trial.curve, start=1)),
        )
        for trial in earlier
        if trial.state != "diverged"
    )
    return study


def _distributions(bounds: Bounds) -> dict[str, BaseDistribution]:
    distributions: dict[str, BaseDistribution] = {}
    for name, (low, high) in bounds.items():
        distribution_class = IntDistribution if isinstance(low, int) else FloatDistribution
        distributions[name] = distribution_class(low, high, log=True)
    return distributions
