BIN := .venv/bin
INSTALLED := .venv/.installed
BUILT := install/.built
PACKAGES := $(patsubst %/__init__.py,%,$(wildcard src/*/*/__init__.py))
INTERFACES := $(wildcard src/foldback_msgs/*/* standins/*/*/*)
MANIFESTS := colcon.meta $(wildcard src/*/package.xml src/*/setup.cfg src/*/CMakeLists.txt)

# Without cached bytecode each node takes a second longer to start, and the tests start many.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo quick test kernels lint reference

setup: $(BUILT)

demo: setup
	@echo "Starting the nodes and folding a simulated T-shirt: a few minutes"
	scripts/with-ros $(BIN)/foldback fold --ros --garment tshirt --size 0.75x0.70 --bending 0.015 \
		--slip one --seed 7 --out out/demo

quick: setup
	OMP_NUM_THREADS=1 scripts/with-ros $(BIN)/python -m pytest --quiet @tests/quick.txt

test: $(INSTALLED)
	$(MAKE) --jobs 3 --no-print-directory setup lint kernels
	OMP_NUM_THREADS=1 scripts/with-ros $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

# One trial compiles the kernels, so that every test process loads the same cached code.
kernels: $(INSTALLED)
	$(BIN)/foldback eval --trials 1 --slip one > /dev/null

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	scripts/with-ros $(BIN)/mypy $(PACKAGES) examples launch/*.py scripts/*.py scripts/reference scripts/results

reference: setup
	scripts/with-ros $(BIN)/python -m scripts.reference

$(INSTALLED): pyproject.toml requirements.lock scripts/install
	scripts/install
	touch $@

# Left to itself, colcon drops to one job whenever the machine has other work.
$(BUILT): $(INSTALLED) $(INTERFACES) $(MANIFESTS) $(wildcard launch/*.py config/*)
	MAKEFLAGS=-j$$(nproc) scripts/build
	touch $@
