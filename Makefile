PYTHON ?= python3
RECIPE ?= demo
SET ?=

VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
STAGES := prepare discover augment align train infer postprocess evaluate submit

# Through the environment and xargs, the shell never sees these: quotes group, and nothing runs.
export NUMFILL_RECIPE := $(value RECIPE)
export NUMFILL_SET := $(value SET)
unexport RECIPE SET
ON_RECIPE = printf '%s' "$$NUMFILL_SET" | xargs $(BIN)/numfill $(1) "$$NUMFILL_RECIPE"

.DEFAULT_GOAL := help
.PHONY: help install demo run status fetch test test-all lint $(STAGES)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' Makefile
	@echo "  One stage, and any that it needs: $(STAGES)"
	@echo "  Example: make train RECIPE=paper-small SET='train.epochs=2 seed=1'"

install: $(INSTALLED) ## Install the tested versions into .venv

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: $(INSTALLED) ## Run every stage on the sample
	@$(call ON_RECIPE,run)
demo: NUMFILL_RECIPE := demo

run: $(INSTALLED) ## Run every stage of RECIPE that is not up to date
status: $(INSTALLED) ## Show what is done in RECIPE
fetch: $(INSTALLED) ## Download the data and models of RECIPE

run status fetch $(STAGES): $(INSTALLED)
	@$(call ON_RECIPE,$@)

test: $(INSTALLED) ## Run the tests, except the slow ones
	$(BIN)/pytest -m 'not slow'

test-all: $(INSTALLED) ## Run every test
	$(BIN)/pytest

lint: $(INSTALLED) ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
