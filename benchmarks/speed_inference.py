"""Time numfill's engine against plain `generate` loops, taking turns on the same token ids."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable

from numfill.inference.engine import Ability, Decoding, EngineSetup
from numfill.inference.selection import select_engine
from numfill.models.family import Family, to_device
from numfill.models.loading import load_for_inference
from numfill.models.number_constraint import NumberConstraint
from numfill.models.source import ModelSource
from numfill.recipe import InferStageSettings, VllmSettings

BATCH = 16
_NUMBER = Decoding(max_new_tokens=8, number_only=True, temperature=0, seed=None)


class Contest:
    """`rates` are rows a second. `agreed` counts the answers that both sides gave alike."""

    def __init__(self, source: ModelSource, family: Family) -> None:
        self._family, self._constraint = family, NumberConstraint(family)
        spec = select_engine("transformers", source, family, {Ability.COMPARE_REPLIES})
        infer = InferStageSettings(batch_size=BATCH)
        self._engine = spec.open(EngineSetup(source, family, family.window, infer, VllmSettings()))
        self._model = load_for_inference(source, family)
        self.rates: dict[str, list[float]] = defaultdict(list)
        self.agreed = self.answered = 0
        warm_up = [family.prompt_ids([{"role": "user", "content": "1 + 1"}])]
        self._ours(warm_up)
        self._theirs(warm_up)

    def infer(self, prompts: list[list[int]]) -> None:
        ours = self._timed("infer_ours", self._ours, prompts)
        theirs = self._timed("infer_generate", self._theirs, prompts)
        self.agreed += sum(a == b for a, b in zip(ours, theirs, strict=True))
        self.answered += len(prompts)

    def discover(self, prompts: list[list[int]], replies: list[list[int]]) -> None:
        def row_by_row(rows: list[list[int]]) -> list:
            limit = max(map(len, replies))
            return [self._generate([prompt], max_new_tokens=limit) for prompt in rows]

        def log_odds(rows: list[list[int]]) -> list:
            return list(self._engine.log_odds(rows, *replies))

        self._timed("discover_ours", log_odds, prompts)
        self._timed("discover_generate", row_by_row, prompts)

    def _timed(self, name: str, work: Callable[[list], list], prompts: list) -> list:
        started = time.perf_counter()
        results = work(prompts)
        self.rates[name].append(len(prompts) / (time.perf_counter() - started))
        print(f"{name}: {self.rates[name][-1]:.2f} rows a second", file=sys.stderr)
        return results

    def _ours(self, prompts: list[list[int]]) -> list[str]:
        generations = dict(self._engine.generate(prompts, _NUMBER))
        return [generations[index].text for index in range(len(prompts))]

    def _theirs(self, prompts: list[list[int]]) -> list[str]:
        replies = []
        for start in range(0, len(prompts), BATCH):
            part = prompts[start : start + BATCH]
            width = max(map(len, part))

            def allowed(_: int, ids, width: int = width) -> list[int]:
                return self._constraint.allowed_after(ids[width:].tolist())

            limits = {"max_new_tokens": _NUMBER.max_new_tokens, "prefix_allowed_tokens_fn": allowed}
            replies += [self._family.decode(ids[width:]) for ids in self._generate(part, **limits)]
        return replies

    def _generate(self, prompts: list[list[int]], **options) -> list[list[int]]:
        batch = to_device(self._family.prompt_batch(prompts), self._model.device)
        return self._model.generate(**batch, **options).tolist()
