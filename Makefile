PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo serve test slow-test compiled lint schemas

demo: .venv/run.installed
	$(BIN)/python examples/demo.py

serve: .venv/run.installed
	$(BIN)/fhat serve

test: compiled
	$(BIN)/pytest -q -n 2 -m "not slow"

slow-test: compiled
	$(BIN)/pytest -q -n 2 -m slow

# The tests start hundreds of processes. Under PYTHONDONTWRITEBYTECODE, each would compile the package anew.
compiled: .venv/test.installed
	$(BIN)/python -m compileall -q service

lint: .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: .venv/run.installed
	$(BIN)/python -m fhat.generated

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
