PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist worksteal
# pip's arguments for the torch that the tests use. Add an --index-url to choose its build.
TORCH ?= torch

.PHONY: demo test quick lint install

demo: install
	$(BIN)/flappybot demo

install:
	@PYTHON=$(PYTHON) scripts/system-packages play
	@$(MAKE) --no-print-directory .venv/installed

test: lint
	$(PYTEST)

quick: lint
	$(PYTEST) -m 'not live and not slow'

lint:
	@PYTHON=$(PYTHON) scripts/system-packages test
	@$(MAKE) --no-print-directory .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# The live tests play this third-party clone. Its own dependencies would replace pygame-ce.
.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --no-compile $(TORCH)
	$(BIN)/pip install --quiet --editable '.[dev,dqn]'
	$(BIN)/pip install --quiet --no-deps flappy-bird-gym==0.3.0
	touch $@
