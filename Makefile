PYTHON ?= python3
BIN := .venv/bin
TACOSIM := $(BIN)/tacosim

.PHONY: demo test lint bench strength reports notebook notebooks

demo: .venv/.core
	$(TACOSIM) run burrito expert greedy random --players 4 --games 1m --seed 1 --plot demo/win-rates.png
	$(TACOSIM) value burrito --players 3 --games 200k --seed 1 --plot demo/hot-sauce-boss.png
	$(TACOSIM) compare burrito classic secret craftiest-crow targeted-inspector --games 50k --no-skill --seed 1 \
		--plot demo/variants.png
	$(TACOSIM) run tacocat expert greedy --games 200k --seed 1 --plot demo/tacocat.png
	@echo "The plots are in demo/. For a script of your own: $(TACOSIM) new burrito my_bot.py"

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.bench
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/scale.py

strength: .venv/.core
	$(BIN)/python benchmarks/strength.py

reports: .venv/.core
	$(BIN)/python reports/build.py

notebook: .venv/.notebook
	$(BIN)/jupyter lab notebooks

# Runs them again, to refresh their stored outputs.
notebooks: .venv/.dev
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python notebooks/refresh.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
