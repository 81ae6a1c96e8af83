PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

.PHONY: demo install install-voice test test-all test-slow lint format protos baseline upgrade bench soak

demo: install  ## Play and score one conversation
	$(BIN)/python examples/demo.py

install: .venv/full  ## Install Sparring with the embedded models' runtime

install-voice: .venv/voice  ## The same, with speech. One of its libraries is GPL: see docs/voice.md

test: .venv/dev  ## The quick suite
	$(BIN)/pytest -q -n 2

test-all: lint test test-slow

test-slow: .venv/voice .venv/dev  ## Real models, a browser, database servers, other languages
	$(BIN)/pytest -q -m slow

lint: .venv/dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python scripts/protos.py --all --check

format: .venv/dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

protos: .venv/dev  ## Regenerate all that comes from protos/. It needs Go and Node
	$(BIN)/python scripts/protos.py --all

baseline: .venv/dev  ## At a release: make today's contract the one that must not be broken
	$(BIN)/python scripts/protos.py --all --baseline

upgrade: | $(BIN)/uv  ## Pin every library at its newest allowed version
	$(BIN)/uv pip compile pyproject.toml --quiet --upgrade --universal --python-version 3.11 \
	  --all-extras --group dev --no-annotate --custom-compile-command 'make upgrade' -o constraints.txt

bench: .venv/dev  ## Sparring beside its peers, on the fake model
	@$(BIN)/python -m benchmarks

soak: .venv/dev  ## Memory over ten minutes of 1,000 conversations in flight
	@$(BIN)/python -m benchmarks.soak

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Sparring needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable . --group dev
	@touch $@

# On Linux, PyPI's torch brings about 3 GB of CUDA libraries that Sparring never uses.
# TORCH=pypi takes it anyway, for a machine that may not reach PyTorch's own index.
TORCH ?= cpu
.venv/full: pyproject.toml constraints.txt | $(BIN)/uv
ifeq ($(TORCH) $(shell uname), cpu Linux)
	@UV_HTTP_RETRIES=0 $(INSTALL) --torch-backend cpu torch 2>/dev/null \
	  || echo "PyTorch's CPU build is out of reach, so its larger PyPI build is installed."
endif
	$(INSTALL) --editable '.[local]'
	@touch $@

.venv/voice: .venv/full
	$(INSTALL) --editable '.[voice]'
	@touch $@
