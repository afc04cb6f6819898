"""The audit of each harness's log, with its replies parsed."""

import json
from functools import cache
from pathlib import Path

import peers
import polars as pl
from inputs import replies
from timing import whole

import calibrant
from cases.case import Case


class Log(Case):
    input, small, usual = "{:,} replies", 100, 1000
    files = ("in.jsonl",)

    @property
    def command(self):
        return f"audit {' '.join(self.files)}"

    def record(self, number, question, gold, reply):
        raise NotImplementedError

    def write(self):
        rows = list(replies(self.seed, self.size))
        lines = (json.dumps(self.record(number, *row)) for number, row in enumerate(rows))
        Path(self.files[0]).write_text("\n".join(lines))
        golds = [(f"request-{number}", gold) for number, (_, gold, _) in enumerate(rows)]
        pl.DataFrame(golds, ["custom_id", "gold"], orient="row").write_csv("gold.csv")

    def call(self, held):
        assert calibrant.audit(list(self.files)).rows.used == self.size

    def floor(self):
        def parse():
            for line in Path(self.files[0]).read_bytes().splitlines():
                json.loads(line)

        return whole("`json.loads` of the log", parse)


@cache
def inspect_log(folder):
    """A real eval's, of a right answer and a wrong one."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import read_eval_log
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes

    def reply(*_):
        output = ModelOutput.from_content("mockllm/model", "Answer: 7\nConfidence: 60%")
        output.usage = ModelUsage()
        return output

    task = Task(dataset=[Sample("What is 3 + 4?", target=t) for t in "78"], scorer=includes())
    model = get_model("mockllm/model", custom_outputs=reply)
    return read_eval_log(eval(task, model=model, log_dir=folder, display="none")[0].location)


class Inspect(Log):
    name, files = "logs-inspect", ("in.eval",)
    PART = 500

    def write(self):
        self.save("in.eval", self.size)

    def save(self, path, count):
        from inspect_ai.log import write_eval_log
        from inspect_ai.model import ModelOutput

        log, samples = inspect_log(str(self.root / "inspect")), []
        for number, (question, gold, reply) in enumerate(replies(self.seed, count), 1):
            output = ModelOutput.from_content("mockllm/model", reply)
            own = {"id": number, "input": question, "target": gold, "output": output}
            samples.append(log.samples[gold not in reply].model_copy(update=own))
        write_eval_log(log.model_copy(update={"samples": samples}), str(self.folder / path))

    def peer(self):
        self.save("part.eval", part := min(self.PART, self.size))
        return peers.inspect_reads(str(self.folder / "part.eval")).times(self.size / part)


class LmEval(Log):
    name, files = "logs-lm-eval", ("samples_entries_2027-01-01T00-00-00.jsonl",)

    def record(self, number, question, gold, reply):
        asked = {"doc_id": number, "doc": {"question": question}, "target": gold, "filter": "none"}
        said = {"resps": [[reply]], "filtered_resps": [reply], "metrics": ["exact_match"]}
        return asked | said | {"exact_match": float(gold in reply)}


class OpenAI(Log):
    name, files = "logs-openai", ("in.jsonl", "gold.csv")
    input = "a batch of {:,} replies, to grade"

    def record(self, number, question, gold, reply):
        from fake_server import chat

        response = {"status_code": 200, "body": chat(reply)}
        return {"custom_id": f"request-{number}", "response": response, "error": None}


class Anthropic(OpenAI):
    name = "logs-anthropic"

    def record(self, number, question, gold, reply):
        from fake_server import message

        result = {"type": "succeeded", "message": message(reply)}
        return {"custom_id": f"request-{number}", "result": result}


class Promptfoo(Log):
    name = "logs-promptfoo"

    def record(self, number, question, gold, reply):
        verdict = {"pass": gold in reply, "assertion": {"type": "contains", "value": gold}}
        return {
            "testIdx": number,
            "provider": {"id": "provider"},
            "prompt": {"label": "{{question}}"},
            "vars": {"question": question},
            "response": {"output": reply},
            "success": verdict["pass"],
            "gradingResult": {"componentResults": [verdict]},
        }


class Uqlm(Log):
    name, files = "logs-uqlm", ("in.json", "gold.csv")
    input = "{:,} replies, to grade"

    def write(self):
        prompts, golds, responses = zip(*replies(self.seed, self.size), strict=True)
        scores = [number % 6 / 5 for number in range(self.size)]
        data = {"prompts": prompts, "responses": responses, "noncontradiction": scores}
        Path("in.json").write_text(json.dumps({"data": data, "metadata": {}}))
        pl.DataFrame({"prompt": prompts, "gold": golds}).write_csv("gold.csv")
