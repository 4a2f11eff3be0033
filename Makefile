PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: run test test-system image openapi reference constraints

run: $(READY)
	$(BIN)/linecheck serve

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m compileall -q app  # The tests start many servers, each of which would compile it again.
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --ignore tests/system

# Needs chromium, nginx, git, curl, jq, npm and Rscript (with httr and jsonlite) on the PATH.
test-system: $(READY)
	$(BIN)/pytest -q tests/system

# Needs curl, and docker, podman, or buildah with bubblewrap.
image:
	deploy/try-image.sh $(BUILD_FLAGS)

openapi: $(READY)
	$(BIN)/linecheck openapi > openapi/openapi.json

reference:
	set -e; for script in tests/reference/*.R; do Rscript $$script; done

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install -q -e '.[dev,benchmarks]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
