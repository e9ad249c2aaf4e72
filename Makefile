PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs

demo: .venv/.installed
	$(BIN)/mem sweep --dry-run --vault sample_vault --at 2027-01-15

test: .venv/.installed-dev
	$(BIN)/python -m compileall -q ai_memory_cli
	$(BIN)/pytest -q -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-dev
	$(BIN)/cog -r docs/*.md
	$(BIN)/python -m tests.picture
	$(BIN)/python -m tests.map_picture

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[all,dev]'
	touch $@
