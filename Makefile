PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest -q --numprocesses 2 --dist loadfile
NATIVE := $(shell find adagbdt_ext/native -type f)
NATIVE_TESTS := $(wildcard tests/native/*)
BUILD_INPUTS := pyproject.toml CMakeLists.txt $(wildcard cmake/*) adagbdt_ext/releases.json $(NATIVE)
RELEASES := $(shell grep -oE '[0-9]+\.[0-9]+\.[0-9]+' adagbdt_ext/releases.json)
NEWEST := $(lastword $(RELEASES))
export LIGHTGBM_ARCHIVES ?= $(abspath build/archives)
# What `make report` rebuilds.
RESULTS ?= results/higgs

.PHONY: higgs quick speed jobs report install wheel test test-kernels test-releases test-native test-arm test-wheel
.PHONY: sanitize sanitize-threads lint clean

higgs quick speed jobs: install
	$(BIN)/bench run configs/$@.yaml

report: install
	$(BIN)/bench report $(RESULTS)

install: $(VENV)/installed

# Both libraries that auditwheel must leave out are loaded by LightGBM before ours is.
wheel: $(BUILD_INPUTS) | build/manylinux/ready
	rm -rf build/manylinux/unchecked dist/adagbdt-*.whl
	CMAKE_ARGS="-DCMAKE_TOOLCHAIN_FILE=$(abspath cmake/manylinux.cmake)" \
	build/manylinux/tools/bin/pip wheel --quiet --no-deps --wheel-dir build/manylinux/unchecked .
	PATH="$(abspath build/manylinux/tools/bin):$$PATH" auditwheel repair --plat manylinux_2_28_x86_64 --only-plat \
		--exclude lib_lightgbm.so --exclude libgomp.so.1 --wheel-dir dist build/manylinux/unchecked/*.whl

# As users install it: beside each bare LightGBM, and then with the harness, outside the checkout.
test-wheel: wheel
	set -e; for release in $(RELEASES); do \
		$(PYTHON) -m venv --clear build/user; \
		build/user/bin/pip install --quiet lightgbm==$$release; \
		build/user/bin/pip install --quiet --no-deps dist/adagbdt-*.whl; \
		build/user/bin/python -I tests/ext/bare_use.py; \
	done
	build/user/bin/pip install --quiet dist/adagbdt-*.whl
	cd build/user && bin/bench run quick --seeds 1

test: $(VENV)/installed-dev
	$(PYTEST)

# `make test` runs the widest kernels that the CPU has; this runs the narrowest.
test-kernels: $(VENV)/installed-dev
	ADAGBDT_KERNELS=portable $(PYTEST) tests/ext/native

# `make test` runs inside the LightGBM that is installed; this runs the library's tests inside the older ones.
test-releases: $(addprefix test-release-,$(filter-out $(NEWEST),$(RELEASES)))
test-release-%: $(VENV)/installed-dev
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target build/release-$* lightgbm==$*
	PYTHONPATH=$(abspath build/release-$*) $(PYTEST) tests/ext

# The direct tests of the core try every instruction set that the CPU has.
test-native: build/plain/built
	build/plain/native_tests

# The libraries are linked too, which shows that they fit LightGBM's Arm wheels.
test-arm: build/arm/built
	qemu-aarch64 -L /usr/aarch64-linux-gnu build/arm/native_tests

# Python itself is not instrumented, so the runtimes are preloaded and its own leaks are not reported.
sanitize: build/sanitize/built $(VENV)/installed-dev
	build/sanitize/native_tests
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0 ADAGBDT_TEST_LIBRARY=$(abspath build/sanitize/libadagbdt_$(subst .,_,$(NEWEST)).so) \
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

# conda's specs file would write the compiler's own folder into our libraries' search path.
build/manylinux/ready:
	micromamba create --quiet --yes --override-channels --channel conda-forge --prefix $(abspath $(@D))/compiler \
		gxx_impl_linux-64=12 sysroot_linux-64=2.28
	rm $(@D)/compiler/lib/gcc/*/*/specs
	micromamba create --quiet --yes --override-channels --channel conda-forge --prefix $(abspath $(@D))/runtime \
		--no-deps libstdcxx-ng=7
	$(PYTHON) -m venv $(@D)/tools
	$(@D)/tools/bin/pip install --quiet auditwheel patchelf
	touch $@

$(BIN)/cmake: | $(BIN)/python
	$(BIN)/python -m pip install --quiet cmake

$(VENV)/installed: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(BUILD_INPUTS) | $(BIN)/cmake
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/installed

build/sanitize/built: OPTIONS := -DADAGBDT_SANITIZE=ON
build/sanitize/built: TARGETS := adagbdt-$(NEWEST)
build/sanitize-threads/built: OPTIONS := -DADAGBDT_SANITIZE_THREADS=ON
build/arm/built: OPTIONS := -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
	-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
build/arm/built: TARGETS := all
build/%/built: $(BUILD_INPUTS) $(NATIVE_TESTS) | $(BIN)/cmake
	$(BIN)/cmake -S . -B $(@D) --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DADAGBDT_TESTS=ON -DADAGBDT_WERROR=ON \
		-DPython_EXECUTABLE=$(abspath $(BIN))/python $(OPTIONS)
	MAKEFLAGS= $(BIN)/cmake --build $(@D) --parallel $(shell nproc) --target native_tests $(TARGETS) -- --quiet
	touch $@
