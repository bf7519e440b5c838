PYTHON ?= python3
CORES ?= all
CONDA ?= micromamba
SERVERS ?= $(CURDIR)/resources/servers
BIN = .venv/bin

.PHONY: install run test test-quick test-slow test-servers lint format docs

install: .venv/installed

run: .venv/installed
	$(BIN)/anchorqa run sample --cores $(CORES)

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-quick: .venv/installed
	$(BIN)/pytest --numprocesses 2 -m "not workflow and not slow"

test-slow: .venv/installed
	$(BIN)/pytest -m slow

# In one environment, Ollama would load llama.cpp's build of ggml, and crash.
test-servers: .venv/installed $(SERVERS)/ollama $(SERVERS)/llama.cpp
	PATH="$$PATH:$(SERVERS)/ollama/bin:$(SERVERS)/llama.cpp/bin" $(BIN)/pytest -m slow -s tests/slow/test_servers.py

$(SERVERS)/%:
	$(CONDA) create --yes --prefix $@ --channel conda-forge '$*=*=cpu*'

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

format: .venv/installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile rules

docs: .venv/installed
	$(BIN)/python docs/make_reference.py

.venv/installed: pyproject.toml envs/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)] and "Python 3.11 or 3.12 is needed: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint envs/constraints.txt --editable '.[dev]'
	@# pip would compile on one core, and the libraries' own tests too. A few of their files are not valid Python.
	$(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests/' src .venv/lib || true
	touch $@
