PYTHON ?= python3
BIN := .venv/bin
EXTRAS := test,benchmark,paper,dashboard,search,japanese,encoder

.PHONY: install run test manual lint lock

install: .venv/installed

run: install
	$(BIN)/gri train

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile

# The commands that the docs show, and the notebooks.
manual: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 -m manual tests/test_manual.py
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest --nbmake notebooks

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what is installed. A local label such as +cpu is dropped, so that any build of torch fits.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > requirements.lock

# pip would spend minutes compiling every file on one core. A few are for other Pythons, and fail.
.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint requirements.lock --editable '.[$(EXTRAS)]'
	$(BIN)/python -m compileall -qq -j0 -x '/tests/|/transformers/models/' .venv/lib || true
	touch $@
