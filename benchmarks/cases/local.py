"""The features that run local weights: a tiny random network with a real tokenizer."""

import json
from functools import cached_property
from pathlib import Path
from random import Random

import peers
import polars as pl
from timing import Baseline, fastest, projected

import calibrant
from cases.case import Case
from cases.served import SERVED, Questions, Served, analyst

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def save_tiny_model(folder):
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(TOKENIZER)
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 16, "intermediate_size": 32}
    sizes |= {"num_hidden_layers": 2, "num_attention_heads": 2, "num_key_value_heads": 1}
    torch.manual_seed(0)
    config = transformers.LlamaConfig(eos_token_id=2, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


class Local(Case):
    @property
    def weights(self):
        if not (folder := self.root / "tiny").exists():
            save_tiny_model(folder)
        return str(folder)

    @property
    def local(self):
        return f"hf/{self.weights}"

    @cached_property
    def loaded(self):
        from calibrant.models.local.generate import LocalModel

        model = LocalModel(self.weights)
        model.unload = lambda: None  # a run ends by freeing it, and the peers' loading is not timed
        return model

    @cached_property
    def surrogate(self):
        from calibrant.surrogate.surrogates import open_surrogate

        return open_surrogate(self.local)

    @property
    def precision(self):
        """What Calibrant chooses on this machine, for the peer to use too."""
        from calibrant.models.local.loading import best_precision

        return best_precision("cpu")

    def bare_scoring(self, rows):
        def assess(count):
            self.surrogate.scorer.forget()
            for row in rows[:count]:
                assert self.surrogate.assess(**row).score is not None

        return projected("bare scoring, on the tiny network", assess, len(rows))


class Ask(Local, Questions):
    name = "ask-local"
    command = "ask in.csv --model {job.local} --reply-tokens 32 -o out"
    input, small, usual = "{:,} questions, on the tiny network", 2, 10

    def call(self, held):
        run = calibrant.ask("in.csv", model=self.local, reply_tokens=32, output="run", quiet=True)
        assert run.calls.answered == self.size

    def peer(self):
        import torch
        from local_speed import PROMPT

        loading, times = {"device": "cpu", "dtype": getattr(torch, self.precision)}, []
        for size in {min(each, self.size) for each in (8, 32)}:
            prompts = [PROMPT + question for question in self.table()["question"][:size]]
            took, _ = peers.inspect_generates(self.weights, prompts, 32, size, **loading)
            name = f"Inspect's `hf` provider, batch size {size}"
            times.append(Baseline(name, took).times(self.size / size))
        return fastest(*times)


class Validity(Local):
    name = "validity-local"
    command = "validity products.toml --items {job.size} --model {job.local} -o out"
    input, small, usual = "{:,} items and their edits, on the tiny network", 2, 10

    def write(self):
        Path("products.toml").write_text(
            'format = 1\nname = "products"\ndata = "in.csv"\nscorer = "choice"\n'
            '[columns]\ntext = "question"\noptions = ["a", "b", "c", "d"]\ngold = "a"\n'
        )
        rows = [
            (
                f"Which of these is {number} times 7?",
                *(f"It is {7 * number + n}." for n in range(4)),
            )
            for number in Random(self.seed).sample(range(10**4), self.size)
        ]
        table = pl.DataFrame(rows, ["question", *"abcd"], orient="row")
        table.write_csv("in.csv")

    def call(self, held):
        options = {"items": self.size, "output": "run", "quiet": True}
        calibrant.validity("products.toml", model=held.loaded, **options)

    def peer(self):
        from validity_speed import option_requests, text_pairs

        from calibrant.runs.validity.sources import benchmarks_of

        (benchmark,) = benchmarks_of(["products.toml"], [])
        part = min(self.size, 5)
        pairs = text_pairs(self.loaded, option_requests(benchmark, part, 0))
        best, _ = peers.lm_eval_scores(self.weights, self.precision, pairs)
        return best.times(self.size / part)


class ToolCalls(Local):
    input, small, usual = "{:,} tool calls, on the tiny network", 1, 5

    def write(self):
        import gate

        rows = map(gate.row, Random(self.seed).sample(range(10**4), self.size))
        Path("in.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))

    def rows(self):
        return list(map(json.loads, Path("in.jsonl").read_text().splitlines()))

    def floor(self):
        return self.bare_scoring(self.rows())


class Score(ToolCalls):
    name, command = "score", "score in.jsonl -o out.jsonl --surrogate {job.local}"

    def call(self, held):
        calibrant.score("in.jsonl", output="scored.jsonl", surrogate=held.surrogate, quiet=True)

    def peer(self):
        from score_speed import continuations

        asked = continuations(self.surrogate, self.rows()[:1])
        pairs = [(each.context, each.tokens) for each in asked]
        best, _ = peers.lm_eval_scores(self.weights, self.precision, pairs)
        return best.times(self.size)


class Feedback(Local, Served):
    name, model = "feedback", "openai/analyst"
    command = "feedback --tasks {job.size} --surrogate {job.local}" + SERVED
    input, small, usual = "{:,} tasks, on the tiny network", 2, 3

    def call(self, held):
        result = calibrant.feedback(tasks=self.size, surrogate=self.local, **self.options)
        assert result.rows.used == self.size

    def floor(self):
        rows = []

        def noting(messages, tools):
            reply = analyst(messages, tools)
            if calls := reply.get("tool_calls"):
                rows.append({"messages": list(messages), "tools": tools, "calls": calls})
            return reply

        options = {"tasks": self.size, "surrogate": self.local, "output": "noted", "quiet": True}
        calibrant.feedback(noting, **options)
        return self.bare_scoring(rows)
