"""Write logs with Inspect AI itself: `python run_inspect.py FOLDER`."""

import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import convert_eval_logs
from inspect_ai.log._recorders.chunked import convert_eval_logs_to_chunked
from inspect_ai.model import Logprob, Logprobs, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, includes, mean, scorer

LONG = "Think it through, and take your time. " * 10
# For each question: the gold answer, and the answer and confidence of each epoch.
SCRIPT = {
    f"{LONG}Capital of France?": ("Paris", [("Paris", 90), ("Paris", 80), ("Lyon", 40)]),
    "Capital of Peru?": ("Lima", [("Cusco", 30), ("Quito", 20), ("Lima", 60)]),
    "Capital of Japan?": ("Tokyo", [("Tokyo", 99), ("Tokyo", 99), ("Tokyo", 99)]),
}
turns = {question: iter(answers) for question, (_, answers) in SCRIPT.items()}


def reply(messages, *_):
    answer, confidence = next(turns[messages[-1].text])
    pieces = {"Answer:": -3, f" {answer}": confidence / 100 - 1, f"\nConfidence: {confidence}%": -5}
    output = ModelOutput.from_content("mockllm/model", "".join(pieces))
    tokens = [Logprob(token=token, logprob=logprob) for token, logprob in pieces.items()]
    output.choices[0].logprobs = Logprobs(content=tokens)
    output.usage = ModelUsage()
    return output


@scorer(metrics=[accuracy()])
def lenient():
    async def score(state, target):
        text = state.output.completion
        return Score(value="C" if target.text in text else "P" if "Lyon" in text else "I")

    return score


@scorer(metrics={"brevity": [mean()]})
def style():
    async def score(state, target):
        return Score(value={"brevity": 1 / len(state.output.completion)})

    return score


def main(folder):
    samples = [
        Sample(question, target=gold, metadata={"region": "Europe" if gold == "Paris" else "other"})
        for question, (gold, _) in SCRIPT.items()
    ]
    task = Task(dataset=samples, scorer=[includes(), lenient(), style()], epochs=3, name="capitals")
    model = get_model("mockllm/model", custom_outputs=reply)
    (log,) = eval(task, model=model, log_dir=str(folder / "eval"), display="none")
    assert log.status == "success", log.error
    convert_eval_logs(log.location, "json", str(folder / "json"))
    convert_eval_logs_to_chunked(log.location, str(folder / "chunked"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
