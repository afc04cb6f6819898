"""What must work with no extras. `make wheel` runs this in an environment that has only those."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import calibrant

PROGRAM = Path(sys.executable).with_name("calibrant")
OPTIONAL = ["anthropic", "fastapi", "openai", "pandas", "ray", "torch", "transformers"]


def run(*arguments, exits=(0,)):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
    assert done.returncode in exits, (arguments, done.stderr)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def main(example):
    assert [name for name in OPTIONAL if find_spec(name)] == []
    for name in calibrant.__all__:
        getattr(calibrant, name)

    run("audit", example, "--by", "domain", "--report", "audit.html")
    assert "<html" in Path("audit.html").read_text("utf-8")
    for command in ("certify", "metacognition"):
        run(command, example)
    print("The base install works.")


if __name__ == "__main__":
    main(sys.argv[1])
