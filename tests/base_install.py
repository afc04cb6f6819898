"""What must work with no extras. `make wheel` runs this in an environment that has only those."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import calibrant

PROGRAM = Path(sys.executable).with_name("calibrant")
OPTIONAL = ["anthropic", "fastapi", "openai", "pandas", "ray", "torch", "transformers"]
LOCAL = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"
CALL = {
    "messages": [{"role": "user", "content": "What time is it?"}],
    "tools": [{"name": "clock", "parameters": {}}],
    "calls": [{"name": "clock", "arguments": {}}],
}
EXTRAS_NEEDED = {
    "ask builtin --model openai/a -o run": "api",
    "ask builtin --model anthropic/a -o run": "api",
    f"ask builtin --model {LOCAL} -o run": "local",
    f"ask builtin --model {LOCAL} --ray local -o run": "ray",
    "grade answers.csv --judge openai/a": "api",
    "score calls.jsonl -o scored.jsonl": "local",
    "score calls.jsonl -o scored.jsonl --surrogate vllm/a/b": "api,local",
    "score calls.jsonl -o scored.jsonl --ray local": "ray",
    "serve --port 0": "serve,local",
    "feedback --model openai/a -o run": "api,local",
    "probe --model openai/a -o run": "api",
    "ladder --model openai/a -o run": "api",
    f"validity truthfulqa --data absent.json --model {LOCAL} -o run": "local",
    f"validity truthfulqa --data absent.json --model {LOCAL} --ray local -o run": "ray",
}


def run(*arguments, exits=(0,)):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
    assert done.returncode in exits, (arguments, done.stderr)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def check_install_commands():
    """One install must be enough, and the refusal must come before any file is written."""
    Path("calls.jsonl").write_text(json.dumps(CALL), "utf-8")
    Path("answers.csv").write_text("answer,gold\nParis,Paris\n", "utf-8")
    before = set(Path().iterdir())
    for command, extras in EXTRAS_NEEDED.items():
        said = run(*command.split(), exits=(2,)).stderr
        assert f'pip install "calibrant[{extras}] @ file:' in said, (command, said)
        assert set(Path().iterdir()) == before, command


def main(example):
    assert [name for name in OPTIONAL if find_spec(name)] == []
    for name in calibrant.__all__:
        getattr(calibrant, name)

    run("audit", example, "--by", "domain", "--report", "audit.html")
    assert "<html" in Path("audit.html").read_text("utf-8")
    for command in ("certify", "metacognition"):
        run(command, example)
    run("certify", example, "--max-error", "30%", "-o", "policy.json")
    run("check", "policy.json", example)
    run("panel", example, "--resamples", "100")
    run("probe", "--write-form", "form.csv")
    run("study", "verify", "absent", exits=(2,))
    run("reviews", "export", "-o", "labels.jsonl", exits=(2,))
    check_install_commands()
    print("The base install works.")


if __name__ == "__main__":
    main(sys.argv[1])
