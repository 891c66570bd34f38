PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo serve test slow-test lint schemas

demo: .venv/run.installed
	$(BIN)/python examples/demo.py

serve: .venv/run.installed
	$(BIN)/fhat serve

test: .venv/test.installed
	$(BIN)/pytest -q -n 2 -m "not slow"

slow-test: .venv/test.installed
	$(BIN)/pytest -q -n 2 -m slow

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
