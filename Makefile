# GNU Radio's own interpreter: the python3 on PATH may lack it. Looked up late, because set-up may first install it.
GR_PYTHON ?= $(shell for p in $$(sed -n '1s/^..//p' "$$(command -v grcc)" 2>/dev/null) python3 /usr/bin/python3; \
  do "$$p" -c 'import sys, gnuradio.gr; print(sys.executable)' 2>/dev/null && break; done)
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo setup test lint test-install soak bench companion gnuradio test-tools
.NOTPARALLEL:

demo: $(READY)
	$(BIN)/python apps/demo.py

setup: $(READY) test-tools

test: setup lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=python $(BIN)/lint-imports

test-install: setup
	@scripts/apt-install cmake g++ git gnuradio-dev python3-pip
	$(BIN)/pytest -m install $(ARGS)

soak: setup
	$(BIN)/python -m soak $(ARGS)

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

# Companion's own first line names the system's interpreter, which does not see the virtual environment.
companion: $(READY)
	GRC_BLOCKS_PATH="$(CURDIR)/grc$${GRC_BLOCKS_PATH:+:$$GRC_BLOCKS_PATH}" \
	  $(BIN)/python "$$(command -v gnuradio-companion)" $(ARGS)

gnuradio:
	@[ -n "$(GR_PYTHON)" ] && "$(GR_PYTHON)" -c 'import ensurepip' 2>/dev/null || scripts/apt-install gnuradio python3-venv

test-tools:
	@scripts/apt-install g++ gir1.2-gtk-3.0 gr-osmosdr libsoapysdr-dev mosquitto openssl xauth xdotool xvfb

# GNU Radio is compiled against its distribution's major version of numpy, so pip must keep to that.
$(READY): pyproject.toml requirements.txt | gnuradio
	"$(GR_PYTHON)" -m venv --system-site-packages .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]' \
	  "numpy==$$("$(GR_PYTHON)" -c 'import numpy; print(numpy.__version__.partition(".")[0])').*"
	@echo "Compiling the signal processing, once"
	@$(BIN)/python -c 'from gnuradio.fsmr.cli.speed import measure_speed; measure_speed()'
	@touch $@
