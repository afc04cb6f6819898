PYTHON ?= python3
BIN := .venv/bin
EXAMPLE := examples/smollm2_answers.csv

.PHONY: demo test lint wheel bench

demo: .venv/.base
	$(BIN)/calibrant audit $(EXAMPLE) --by domain --report audit.html

# One thread for each worker: more would only spin, waiting for a core.
test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# As a newcomer gets it: a wheel, in an empty environment, away from the checkout.
wheel:
	set -e; home=$$(mktemp -d); trap 'rm -rf "$$home"' EXIT; cd "$$home"; \
	$(PYTHON) -m venv env; \
	env/bin/pip wheel --quiet --no-deps "$(CURDIR)"; \
	env/bin/pip install --quiet calibrant-*.whl; \
	env/bin/python "$(CURDIR)/tests/base_install.py" "$(CURDIR)/$(EXAMPLE)"

bench: .venv/.bench
	$(BIN)/python benchmarks/everything.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
