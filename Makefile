# Every target sets up what it needs in .venv. Only Python 3.11 or later has to be installed.

PYTHON ?= python3
# Test files, or entries of the server matrix, that run at once, each on servers of its own.
# 0 runs the files in one process.
JOBS ?= 3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

INSTALLED := .venv/installed

.PHONY: demo test lint test-servers test-faults bench model install browser clean

demo: $(INSTALLED)
	@exec $(BIN)/swkeys demo $(ARGS)

test: .venv/group-dev browser
	$(BIN)/python -c 'from swkeys.keywords.warmup import warm_up; warm_up()'
	$(BIN)/python -m pytest --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/group-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p swkeys
	$(BIN)/lint-imports --no-cache

# Other versions of OpenSearch, Elasticsearch and RabbitMQ; needs Maven. ARGS names some of them.
test-servers: .venv/group-dev
	$(BIN)/python -m tests.servers.matrix --jobs $(JOBS) $(ARGS)

# The long run of faults.
test-faults: .venv/group-dev
	$(BIN)/python -m tests.faults.long_run $(ARGS)

# DATA is the folder of corpora.
bench: .venv/group-dev .venv/group-bench
	$(BIN)/python -m benchmarks $(DATA) $(ARGS)

model: .venv/group-train
	$(if $(ARGS),,$(BIN)/python -m training.languages)
	$(BIN)/python -m training $(DATA) $(ARGS)

install: $(INSTALLED)

browser: .venv/group-dev
	@tests/support/install-chromium $(BIN)
	@tests/support/install-firefox $(BIN)
	@tests/support/install-node

clean:
	rm -rf .venv build *.egg-info

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "swkeys needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@echo "Setting up Python packages in .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet uv

$(INSTALLED): pyproject.toml | $(BIN)/uv
	@$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable '.[demo,ja,ko,zh]'
	@touch $@

.venv/group-%: pyproject.toml | $(INSTALLED)
	@$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --requirements pyproject.toml --all-extras --group $*
	@touch $@
