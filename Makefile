BIN := .venv/bin
PYTEST := scripts/with-ros $(BIN)/python -m pytest
INSTALLED := .venv/.installed
BUILT := install/.built
PACKAGES := $(patsubst %/__init__.py,%,$(wildcard src/*/*/__init__.py))
INTERFACES := $(wildcard src/foldback_msgs/*/* standins/*/msg/*)
MANIFESTS := $(wildcard src/*/package.xml src/*/setup.cfg src/*/CMakeLists.txt)

.PHONY: setup demo test lint

setup: $(BUILT)

demo: setup
	@echo "Starting the nodes and folding a simulated towel: a minute or two"
	scripts/with-ros $(BIN)/foldback fold --ros --slip one --out out/demo

# One trial first compiles the kernels, so that tests which compare processes digit for digit run
# the same cached code in each. The ROS tests start several processes, and have the machine alone.
test: lint
	$(BIN)/foldback eval --trials 1 --slip one > /dev/null
	OMP_NUM_THREADS=1 $(PYTEST) --ignore tests/ros --numprocesses 2 --dist loadfile
	$(PYTEST) tests/ros

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	scripts/with-ros $(BIN)/mypy $(PACKAGES) examples launch/*.py scripts/*.py

$(INSTALLED): pyproject.toml requirements.lock scripts/install
	scripts/install
	touch $@

$(BUILT): $(INSTALLED) $(INTERFACES) $(MANIFESTS) $(wildcard launch/*.py config/*)
	scripts/build
	touch $@
