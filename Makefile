# Every target creates .venv if it is missing. `make run PYTHON=python3.12` chooses the interpreter for it.
PYTHON ?= python3
PY := .venv/bin/python
INSTALL := $(PY) -m pip install --disable-pip-version-check --quiet --constraint constraints.txt \
	--only-binary llvmlite,numba,numpy,scipy,pandas,scikit-learn --editable
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 NUMBA_NUM_THREADS=1
AS_ROOT = $(if $(filter 0,$(shell id -u)),--allow-root)

.PHONY: help run test test-all reproduce docs lab bench wheel

help:
	@grep -E '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/; s/^/make /' | expand -t 17

run: .venv/.base  ## Run every notebook on the example data, and write the report to runs/
	@$(PY) -m omicslib run

# Three workers keep two cores busy, since tests wait for kernels, browsers and each other's cache entries.
test: TESTS = -m "not slow"
test: .venv/.test  ## Run ruff, mypy and pytest, without the slow tests
test-all: .venv/.test  ## The same, with the slow tests
test test-all:
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(ONE_THREAD) PYTHONDONTWRITEBYTECODE= $(PY) -m pytest --numprocesses 3 --dist worksteal $(TESTS)

reproduce: .venv/.base  ## Run every notebook on the papers' data, and refresh notebooks/, figures/ and data/results/
	@$(PY) -m omicslib reproduce
	@$(PY) docs/generate.py

docs: .venv/.base  ## Write the API pages from the docstrings, and the README's table of claims from the results
	@$(PY) docs/generate.py

lab: .venv/.base  ## Open the notebooks in JupyterLab
	PATH="$(CURDIR)/.venv/bin:$$PATH" $(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks $(AS_ROOT)

bench: .venv/.bench  ## Run the benchmarks
	$(PY) -m tests.benchmarks

wheel: .venv/.test  ## Build the wheel into dist/
	$(PY) -m build --wheel --no-isolation

# Without wheels of the pinned versions, pip would start to compile llvmlite and SciPy.
define HAS_WHEELS
import platform, sys
libc, version = platform.libc_ver()
conda = "Use conda-forge's builds instead: micromamba create -f environment.yml (see docs/install.md)."
if not (3, 11) <= tuple(sys.version_info[:2]) <= (3, 14):
    sys.exit("The pinned packages have wheels for Python 3.11 to 3.14, and this is %d.%d. " % tuple(sys.version_info[:2])
             + "Name another, as in: make run PYTHON=python3.12")
if platform.system() == "Darwin" and platform.machine() == "x86_64":
    sys.exit("The pinned packages have no wheels for an Intel Mac, or for Python under Rosetta. " + conda)
if libc == "glibc" and tuple(map(int, version.split(".")[:2])) < (2, 28):
    sys.exit("The pinned packages have no wheels for glibc %s: they need 2.28. " % version + conda)
endef
export HAS_WHEELS

.venv/bin/pip:
	@$(PYTHON) -c "$$HAS_WHEELS"
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | .venv/bin/pip
	@echo "Installing into .venv, which takes a few minutes the first time."
	$(INSTALL) .
	@touch $@

.venv/.test: .venv/.base
	$(INSTALL) ".[test]"
	@touch $@

.venv/.bench: .venv/.base
	$(INSTALL) ".[bench]"
	@touch $@
