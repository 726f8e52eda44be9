PYTHON ?= python3
PORT ?= 8000
TEST_PROCESSES ?= 2
BIN := .venv/bin

# The system programs that tests use, as command:Debian-package.
PROGRAMS := pg_createcluster:postgresql redis-server:redis-server chromium:chromium g++:g++ \
	ip:iproute2 curl:curl jq:jq openssl:openssl docker-compose:docker-compose
missing = $(shell command -v $(word 1,$(1)) >/dev/null || echo $(word 2,$(1)))
MISSING = $(strip $(foreach program,$(PROGRAMS),$(call missing,$(subst :, ,$(program)))))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

.PHONY: run test lint setup programs docs lock

run: setup
	$(BIN)/bicmine serve --port $(PORT)

test: lint programs
	$(BIN)/pytest --numprocesses $(TEST_PROCESSES) --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed

# If one cannot be installed, its tests skip with the reason; with CI=true they fail.
programs:
	-$(if $(MISSING),$(APT) update)
	-$(foreach package,$(MISSING),$(APT) install -y --no-install-recommends $(package) >/dev/null;)

docs: setup
	$(BIN)/python docs/write_parameters.py

lock: $(BIN)/uv
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev -o requirements-dev.txt
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -c requirements-dev.txt -o requirements.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	$(BIN)/python -m compileall -q core store worker api cli
	touch $@

.venv/dev: requirements-dev.txt .venv/installed
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements-dev.txt
	touch $@
