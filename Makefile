# Every target creates .venv if it is missing. `make run PYTHON=python3.12` chooses the interpreter for it.
PYTHON ?= python3
PY := .venv/bin/python
INSTALL := $(PY) -m pip install --disable-pip-version-check --quiet --constraint constraints.txt --editable
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 NUMBA_NUM_THREADS=1
AS_ROOT = $(if $(filter 0,$(shell id -u)),--allow-root)

.PHONY: help run test reproduce docs lab bench wheel

help:
	@grep -E '^[a-z]+:.*## ' Makefile | sed -E 's/:.*## /\t/; s/^/make /' | expand -t 17

run: .venv/.base  ## Run every notebook on the example data, and write the report to runs/
	@$(PY) -m omicslib run

# Three workers keep two cores busy, since tests wait for kernels, browsers and each other's cache entries.
test: .venv/.test  ## Run ruff, mypy and pytest
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(ONE_THREAD) PYTHONDONTWRITEBYTECODE= $(PY) -m pytest --numprocesses 3 --dist worksteal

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

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: set PYTHON")'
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
