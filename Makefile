PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest -q --numprocesses 2 --dist loadfile
NATIVE := $(shell find adagbdt_ext/native -type f)
NATIVE_TESTS := $(wildcard tests/native/*)
BUILD_INPUTS := pyproject.toml CMakeLists.txt cmake/LightGBM.cmake $(NATIVE)
# What `make report` rebuilds.
RESULTS ?= results/higgs

.PHONY: higgs quick speed jobs report install test test-kernels test-native sanitize sanitize-threads lint clean

higgs quick speed jobs: install
	$(BIN)/bench run configs/$@.yaml

report: install
	$(BIN)/bench report $(RESULTS)

install: $(VENV)/installed

test: $(VENV)/installed-dev
	$(PYTEST)

# `make test` runs the widest kernels that the CPU has; this runs the narrowest.
test-kernels: $(VENV)/installed-dev
	ADAGBDT_KERNELS=portable $(PYTEST) tests/ext/native

# The direct tests of the core try every instruction set that the CPU has.
test-native: build/plain/built
	build/plain/native_tests

# Python itself is not instrumented, so the runtimes are preloaded and its own leaks are not reported.
sanitize: build/sanitize/built
	build/sanitize/native_tests
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0 ADAGBDT_TEST_LIBRARY=$(abspath build/sanitize/libadagbdt.so) \
	$(PYTEST) --capture=sys tests/ext/native

# ThreadSanitizer cannot start under the address randomisation of some kernels.
sanitize-threads: build/sanitize-threads/built
	setarch --addr-no-randomize build/sanitize-threads/native_tests threads

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(BIN)/clang-format --dry-run --Werror $(NATIVE) $(NATIVE_TESTS)

# Results and downloaded data are kept.
clean:
	rm -rf $(VENV) build dist .mypy_cache .pytest_cache .ruff_cache
	find adagbdt_ext bench benchmarks tests -name __pycache__ -prune -exec rm -r {} +

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/installed

build/sanitize/built: OPTIONS := -DADAGBDT_SANITIZE=ON
build/sanitize/built: TARGETS := adagbdt
build/sanitize-threads/built: OPTIONS := -DADAGBDT_SANITIZE_THREADS=ON
build/%/built: $(BUILD_INPUTS) $(NATIVE_TESTS) $(VENV)/installed-dev
	$(BIN)/cmake -S . -B $(@D) --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DADAGBDT_TESTS=ON -DADAGBDT_WERROR=ON \
		-DPython_EXECUTABLE=$(abspath $(BIN))/python $(OPTIONS)
	$(BIN)/cmake --build $(@D) --parallel $(shell nproc) --target native_tests $(TARGETS) -- --quiet
	touch $@
