"""Each parser that the project wrote, on damaged copies of valid input."""

import json
import zipfile
from contextlib import suppress

import pytest

from calibrant.answers.equivalence import equivalent
from calibrant.answers.grading import grade_answer
from calibrant.answers.judge import parse_verdict
from calibrant.answers.reply import parse_reply
from calibrant.batteries.load import load_questions
from calibrant.batteries.profile import verified
from calibrant.policy import file as policy_file
from calibrant.policy.policy import Policy
from calibrant.runs.ask.freeze import Frozen
from calibrant.runs.ask.study import Study
from calibrant.store import signing
from calibrant.surrogate import checks
from calibrant.surrogate.prompt import turns
from calibrant.surrogate.rows import read_rows
from calibrant.surrogate.writing import Written
from calibrant.tables.read import read_answers

from . import samples
from .mutation import ODD, PIECES, as_bytes, as_json, as_lines, as_toml, edited, mutated
from .samples import stored

TIME = "2025-01-01T00-00-00"


@pytest.fixture
def save(tmp_path):
    def write(name, text, rng):
        (tmp_path / name).write_bytes(as_bytes(text, rng))
        return tmp_path / name

    return write


def read(data, rng):
    answers = read_answers(data, texts=rng.choice([(), ("answer", "gold", "question")]))
    for finding in answers.findings:
        finding.text.encode()


def test_replies(fuzz):
    def case(rng):
        text = edited(rng.choice(samples.REPLIES), rng, rng.choice([PIECES, samples.REPLIES]))
        parse_verdict(text)
        reply = parse_reply(text)
        assert reply.confidence is None or 0 <= reply.confidence <= 1
        grade_answer(reply.answer, [rng.choice(samples.ANSWERS)])

    fuzz(case, 1000)


def test_grading(fuzz):
    def case(rng):
        near = rng.choice(samples.ANSWERS)
        answer, gold = (
            edited(text, rng, rng.choice([PIECES, samples.ANSWERS])) if rng.random() < 0.7 else text
            for text in (near, rng.choice([near, rng.choice(samples.ANSWERS)]))
        )
        question = rng.choice(samples.QUESTIONS)
        grade_answer(answer, [gold], question=question)
        assert equivalent(answer, gold) == equivalent(gold, answer)

    fuzz(case, 1000)


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"a.json": samples.INSPECT}, id="inspect"),
        pytest.param({"a.json": samples.PROMPTFOO}, id="promptfoo"),
        pytest.param({"a.json": samples.UQLM}, id="uqlm"),
        pytest.param({"a.jsonl": samples.FRAME_ROWS}, id="uqlm frame"),
        pytest.param({"a.jsonl": samples.OPENAI, "key.jsonl": samples.KEY}, id="openai"),
        pytest.param({"a.jsonl": samples.ANTHROPIC, "in.jsonl": samples.REQUESTS}, id="anthropic"),
        pytest.param(
            {f"samples_t_{TIME}.jsonl": samples.LM_EVAL, f"r_{TIME}.json": samples.LM_EVAL_RESULTS},
            id="lm-eval",
        ),
        pytest.param({"a.jsonl": samples.ROWS}, id="rows"),
        pytest.param({"a.json": samples.SAMPLED_ROWS}, id="sampled rows"),
    ],
)
def test_logs(fuzz, save, files):
    def case(rng):
        name = rng.choice(list(files))
        damaged = files | {name: mutated(files[name], rng)}
        texts = {n: (as_lines if n.endswith("l") else as_json)(v) for n, v in damaged.items()}
        read([save(name, text, rng) for name, text in texts.items()], rng)

    fuzz(case, 50)


def test_archives(fuzz, tmp_path):
    path = tmp_path / "a.eval"
    members = {"header.json": samples.INSPECT | {"samples": None}}
    members |= {f"samples/{each['id']}_epoch_1.json": each for each in samples.INSPECT["samples"]}

    def case(rng):
        name, in_bytes = rng.choice(list(members)), rng.random() < 0.5
        damaged = members if in_bytes else members | {name: mutated(members[name], rng)}
        with zipfile.ZipFile(path, "w") as archive:
            for name, member in damaged.items():
                archive.writestr(zipfile.ZipInfo(name), as_json(member), zipfile.ZIP_DEFLATED)
        content = bytearray(path.read_bytes())
        for _ in range(3 * in_bytes):
            content[-rng.randint(1, 300)] = rng.randrange(256)  # mostly the list of members
        path.write_bytes(content)
        read(path, rng)

    fuzz(case, 50)


def test_csv(fuzz, save):
    fuzz(lambda rng: read(save("a.csv", edited(samples.CSV, rng), rng), rng), 50)


def test_questions(fuzz, save):
    def case(rng):
        return load_questions(save("a.jsonl", as_lines(mutated(samples.ROWS, rng)), rng)).checksum

    fuzz(case, 50)


def test_tool_calls(fuzz, save):
    def case(rng):
        path = save("calls.jsonl", as_json(mutated(rng.choice(samples.CALLS), rng)), rng)
        for step in filter(None, (row.step for row in read_rows(path)[0])):
            written = Written(step.calls, step.schemas)
            if not checks.malformed(step, written):
                list(checks.schema_problems(step, written))
                list(checks.slips(step, written))
            turns(step, step.messages)

    fuzz(case, 300)


def test_policies(fuzz, save):
    valid = stored("policy/policy_format_1.json")
    del valid["checksum"]

    def case(rng):
        text = as_json(mutated(valid, rng))
        with suppress(TypeError, ValueError, RecursionError):  # so that it gets past the checksum
            fields = json.loads(text)
            text = json.dumps(fields | {"checksum": policy_file._checksum(fields)})
        policy = Policy.load(save("policy.json", text, rng))
        rule = rng.choice(policy.rules)
        row = {term.column: rng.choice([1, rng.choice(ODD)]) for term in rule.signals}
        chance = policy.decide(row, model=rule.model).probability
        assert chance is None or 0 <= chance <= 1

    fuzz(case, 200)


def test_profiles(fuzz, save, tmp_path):
    valid, trusted = stored("ladder/profile_v1/profile.json"), signing.create_key(tmp_path / "key")
    del valid["signature"]

    def case(rng):
        fields = mutated(valid, rng)
        with suppress(TypeError, ValueError):  # so that it gets past the signature
            fields = fields | {"signature": signing.sign(fields, "profile", tmp_path / "key")}
        verified(save("profile.json", as_json(fields), rng), [trusted]).after("").encode()

    fuzz(case, 200)


def test_studies(fuzz, save, tmp_path):
    frozen = stored("ask/run_v1/study.frozen.json")
    (tmp_path / "questions.csv").write_text("question,gold\nq,1\n")
    questions = load_questions(tmp_path / "questions.csv")

    def case(rng):
        if rng.random() < 0.4:
            save("study.frozen.json", as_json(mutated(frozen, rng)), rng)
            Frozen.beside(tmp_path / "study.toml")
        else:
            study = Study.load(save("study.toml", as_toml(mutated(frozen["study"], rng)), rng))
            Frozen.of(study, questions)

    fuzz(case, 200)
