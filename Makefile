PYTHON ?= python3
BIN := .venv/bin
TACOSIM := $(BIN)/tacosim
PYTEST := $(BIN)/pytest --numprocesses auto --dist worksteal

# The tests start many Pythons, and each would compile the same source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all compiled lint bench bench-long honesty strength own-games players reports pictures notebook notebooks

demo: .venv/.core
	$(TACOSIM) run burrito --players 4 --games 20k --seed 1 --plot demo/win-rates.png
	$(TACOSIM) value burrito --players 3 --games 30k --seed 1 --plot demo/boss.png
	$(TACOSIM) compare burrito classic secret craftiest-crow --players 3 --games 20k --seed 1 --plot demo/variants.png
	$(TACOSIM) run tacocat --games 20k --seed 1 --plot demo/tacocat.png
	@echo "The plots are in demo/. For a script of your own: $(TACOSIM) new burrito my_bot.py"

test: compiled
	$(PYTEST) -m "not slow"

test-all: test
	$(PYTEST) -m slow

# Left to the tests, each of their processes would compile both engines.
compiled: .venv/.dev
	$(BIN)/python tests/compile_engines.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.bench
	$(BIN)/python benchmarks/speed.py

bench-long: .venv/.bench
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/growth.py

honesty: .venv/.core
	$(BIN)/python benchmarks/honesty.py

strength: .venv/.core
	$(BIN)/python benchmarks/strength.py

own-games: .venv/.bench
	$(BIN)/python benchmarks/own_games.py

players: .venv/.core
	$(BIN)/python benchmarks/train_master.py

reports: .venv/.core
	$(BIN)/python reports/build.py

pictures: .venv/.dev
	$(BIN)/python docs/pictures/draw.py

notebook: .venv/.notebook
	$(BIN)/jupyter lab notebooks

# Runs them again, to refresh their stored outputs.
notebooks: .venv/.dev
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python notebooks/refresh.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(INSTALL_FLAGS) --editable .
	@touch $@

# Most of what these install is never imported, and compiling it all would double the wait.
.venv/.core .venv/.dev: INSTALL_FLAGS := --no-compile

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(INSTALL_FLAGS) --editable '.[$*]'
	@touch $@
