# Each target sets up what it needs inside .venv/.
# The first Python that is new enough. Apple's own python3 is not.
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
  $$each $(NEW_ENOUGH) 2>/dev/null && { echo $$each; exit; }; done; echo python3)
BIN := .venv/bin
OPENCL := .venv/opencl
# The tests that start few compilers, and no server or browser.
QUICK := tooling/tests/bendbook/scan tooling/tests/bendbook/store tooling/tests/bendbook/timing \
  tooling/tests/bendbook/commands/test_remedies.py tooling/tests/bendbook/checks/test_tied.py \
  tooling/tests/bendbook/checks/test_pins.py tooling/tests/bendlet/test_bendlet_diagnostics.py

export PATH := $(CURDIR)/$(BIN):$(PATH)
export NO_MKDOCS_2_WARNING := 1

.PHONY: book docs estimate serve check test bytecode lint bench offline opencl pins clean

book: estimate .venv/.book opencl
	$(BIN)/mkdocs build --strict

docs: .venv/.book
	$(BIN)/mkdocs build --strict -f docs/mkdocs.yml

estimate:
	@echo "On two cores, a first build takes about three minutes with its set-up. Later ones run only what changed."

serve: .venv/.book opencl
	$(BIN)/mkdocs serve --dev-addr 127.0.0.1:8000

check: lint bytecode
	$(BIN)/pytest -q -n auto --dist worksteal $(QUICK)

test: lint opencl bytecode
	$(BIN)/pytest -n auto --dist worksteal

# The tests start Python many hundreds of times, so they get bytecode even where PYTHONDONTWRITEBYTECODE is set.
bytecode: .venv/.dev
	$(BIN)/python -m compileall -q tooling/bendbook tooling/bendlet

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev opencl
	@command -v hyperfine >/dev/null || { echo "make bench needs hyperfine: sudo apt-get install hyperfine"; exit 1; }
	@command -v mdbook >/dev/null || { echo "make bench needs mdbook: cargo install mdbook"; exit 1; }
	@status=0; for benchmark in compiler builds simulation noise gpu_plan; do \
	  $(BIN)/python tooling/benchmarks/$$benchmark.py || status=1; \
	done; exit $$status

# For a rented GPU: copy dist/offline there, and run `python3.12 record.py NAME` in it.
offline: .venv/.dev
	$(BIN)/bendbook pack dist/offline --lane gpu --with hypothesis --with pytest-xdist \
	  --test "tooling/tests/bendlet -k real_gpu -n 4 -q"

# Without a driver, `gpu-on-cpu` is unavailable and everything else still works.
opencl: | .venv/.book
	@if [ -n "$$OCL_ICD_VENDORS" ] || [ "$$(uname)" = Darwin ] || ls /etc/OpenCL/vendors/*.icd >/dev/null 2>&1 \
	  || ls $(OPENCL)/etc/OpenCL/vendors/*.icd >/dev/null 2>&1; then :; \
	elif command -v micromamba >/dev/null; then \
	  echo "Installing an OpenCL driver for the CPU in $(OPENCL)"; \
	  micromamba create -q -y -p "$(CURDIR)/$(OPENCL)" -c conda-forge pocl-cpu opencl-headers \
	    || { rm -rf $(OPENCL); echo "That failed; going on without OpenCL."; }; \
	else \
	  echo "No OpenCL driver, so gpu-on-cpu is unavailable. To get one: sudo apt-get install pocl-opencl-icd ocl-icd-opencl-dev"; \
	fi

.venv/.book: pyproject.toml constraints.txt
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null && test -x $(BIN)/pip || { \
	  $(PYTHON) $(NEW_ENOUGH) || { \
	    echo "bendbook needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) -V 2>&1)."; \
	    echo "Install a newer one, or name it: make book PYTHON=/path/to/python3.12"; exit 1; }; \
	  $(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }; }
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.dev: .venv/.book
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

# Move every pin to the newest version that pyproject.toml allows. Debian 12 has Python 3.11.2, which is too old for
# the newest pymdown-extensions and soupsieve.
pins:
	$(PYTHON) -m venv --clear .cache/pins
	.cache/pins/bin/pip install -q -e '.[dev]'
	.cache/pins/bin/pip freeze --exclude-editable \
	  | sed -E '/^(pymdown-extensions|soupsieve)==/s/$$/; python_full_version >= "3.11.5"/' > constraints.txt

clean:
	rm -rf site .cache docs/site docs/.cache
