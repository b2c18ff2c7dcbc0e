PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXTRAS := benchmark,dashboard,datasets,docs,encoder,japanese,paper,search,test

# PyPI's torch for Linux brings 3 GB of CUDA. Set TORCH=cuda to have it with no card in sight, as on
# a cluster's login node; an environment that has it keeps it. Other systems have one build.
HAS_CUDA = $(wildcard $(VENV)/lib/*/site-packages/nvidia)$(shell nvidia-smi -L 2> /dev/null | grep ^GPU)
TORCH ?= $(if $(HAS_CUDA),cuda,$(if $(filter Linux,$(shell uname)),cpu))
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
CPU_TORCH = $(shell grep -o '^torch==[0-9.]*' requirements.lock)+cpu

# pip would spend minutes compiling every file on one core. A few are for other Pythons, and fail.
INSTALL = $(BIN)/pip install --no-compile --disable-pip-version-check
COMPILE = $(BIN)/python -m compileall -qq -j0 -x '/tests/|/transformers/models/' $(VENV)/lib || true

# These start and kill whole processes, simulate a GPU, or repeat whole runs and experiments.
LONG_TESTS ?= tests/slurm tests/skipgram/test_ranks.py tests/experiments \
    tests/skipgram/test_devices.py tests/skipgram/test_triton.py \
    tests/skipgram/test_triton_compiles.py tests/stages tests/released \
    tests/runs/test_nothing_lost.py tests/runs/test_sweeps.py tests/runs/test_wandb.py \
    tests/glossary/test_rounds.py tests/glossary/test_lift.py

.PHONY: run install test test-long lint manual site lock torch

run: $(VENV)/installed-demo
	$(BIN)/gri train experiment=best

install: $(VENV)/installed-extras

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder \
	    $(addprefix --ignore=,$(LONG_TESTS))

test-long: install
	OMP_NUM_THREADS=1 $(BIN)/pytest $(LONG_TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Runs the manual's examples, and the notebooks from outside the clone.
manual: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 -m manual tests/test_manual.py
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp notebooks/*.ipynb "$$copy" && cd "$$copy" \
	    && OMP_NUM_THREADS=1 PATH="$(abspath $(BIN)):$$PATH" pytest --numprocesses=2 --nbmake

# The manual as a site, in build/site. A broken link fails the build.
site: install
	$(BIN)/mkdocs build --strict --config-file .ci/mkdocs.yml

# Pins stay while they fit. To move one: make lock UV_FLAGS='--upgrade-package numpy'
lock: | $(BIN)/pip
	$(INSTALL) --quiet uv
	UV=$(BIN)/uv .ci/lock write $(UV_FLAGS)

# Asks pip's own sources first, which may be a mirror, and then PyTorch's index, with little patience.
torch: | $(BIN)/pip
ifeq ($(TORCH),cpu)
	@echo "No NVIDIA card: looking for PyTorch's CPU build"
	@$(INSTALL) --no-deps --retries 0 '$(CPU_TORCH)' 2> /dev/null \
	    || $(INSTALL) --no-deps --retries 0 --timeout 10 --index-url '$(TORCH_INDEX)' '$(CPU_TORCH)' \
	    || echo "The CPU build is out of reach. The usual build works too, and is 3 GB larger."
endif

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-demo: pyproject.toml requirements.lock
	@$(MAKE) --no-print-directory torch
	$(INSTALL) --constraint requirements.lock --editable .
	$(COMPILE)
	@touch $@

$(VENV)/installed-extras: $(VENV)/installed-demo
	$(INSTALL) --constraint requirements.lock --editable '.[$(EXTRAS)]'
	$(COMPILE)
	@touch $@
