PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock
# Two processes run at a time, so each gets one thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest
LOWEST := .venv/lowest/site-packages
# Quick tests that between them use every library that has a lower bound.
LOWEST_TESTS := tests/formats tests/cli/test_assign.py tests/cli/test_files.py tests/curation/test_audit.py \
	tests/encoders/test_hub.py tests/llm/test_client.py tests/nn/test_block.py tests/store/test_formats.py \
	tests/test_codebook.py tests/test_frames.py tests/web/test_server.py tests/web/test_service.py \
	tests/test_languages.py::test_a_converted_model_agrees_with_its_published_onnx_form \
	tests/workers/test_dask.py::test_workers_encode_records_as_this_machine_does

# The tests start many processes, and only the first needs to compile a module.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-lowest lint docs lock

demo: .venv/.plain
	$(BIN)/ontograft demo

test: .venv/.dev
	$(MAKE) --no-print-directory --jobs 2 lint test-lowest
	$(PYTEST) --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The lowest versions come first on the path. Pytest's plugins are those of the locked versions, so none is loaded.
test-lowest: .venv/.lowest
	PYTHONPATH=$(CURDIR)/$(LOWEST) $(PYTEST) --quiet --disable-plugin-autoload $(LOWEST_TESTS) \
		-k "not real_file and not holds_no_more and not test_any_ and not test_random_"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.plain
	$(BIN)/python tools/reference.py

# Versions that are already in the lock file stay where they can.
lock:
	PATH="$$PATH:$(BIN)" uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--output-file requirements.lock pyproject.toml

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.plain: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --no-compile --editable '.[train,dev]'
	touch $@ .venv/.plain

# The locked torch is its lowest version already.
.venv/.lowest: .venv/.dev
	rm -rf $(LOWEST)
	echo torch | $(BIN)/uv pip install --quiet --python $(BIN)/python --target $(LOWEST) --resolution lowest-direct \
		--only-binary :all: --excludes /dev/stdin --requirements pyproject.toml \
		$(addprefix --extra ,dask documents languages llm parquet train)
	touch $@
