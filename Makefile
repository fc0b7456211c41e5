PYTHON ?= python3
BIN := .venv/bin
# The tests start Python hundreds of times, so its bytecode is worth caching. They fill every core, so
# a library's own threads would only spin.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest --dist worksteal
# pip's arguments for the torch that the tests use. Add an --index-url to choose its build.
TORCH ?= torch

.PHONY: demo test test-live test-rest thorough quick lint install

demo: install
	$(BIN)/flappybot demo

install:
	@PYTHON=$(PYTHON) scripts/system-packages play
	@$(MAKE) --no-print-directory .venv/installed

# Live tests mostly wait, so the others use the processor that they leave. They stay six steps above
# the lowest priority, so that a test can tell it from the learner's own.
test: lint
	@$(MAKE) --no-print-directory --jobs 2 --keep-going --output-sync test-live test-rest

test-live:
	$(PYTEST) --numprocesses 3 -m 'live and not thorough'

test-rest:
	nice -n 13 env $(PYTEST) --numprocesses 2 -m 'not live and not thorough'

thorough: lint
	$(PYTEST) --numprocesses 2 -m thorough

quick: lint
	$(PYTEST) --numprocesses 2 -m 'not live and not slow and not thorough'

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
	$(BIN)/pip install --quiet --editable '.[dev,dqn,training]'
	$(BIN)/pip install --quiet --no-deps flappy-bird-gym==0.3.0
	touch $@
