PYTHON ?= python3
VENV := .venv
OLD := .venv-spark35
LOWEST := .venv-lowest
PIP := -m pip install --quiet --disable-pip-version-check
QUICK_ON_SPARK := spark35 and not slow

# Together these call on every dependency.
ON_LOWEST := tests/study tests/export tests/reading/test_formats.py tests/reading/test_where_*.py \
    tests/communities/test_api.py tests/communities/test_methods.py tests/report/test_page.py

.PHONY: demo test test-slow test-slow-sail test-slow-spark test-spark35 test-lowest test-deployment
.PHONY: install-tests lint bench java

demo: $(VENV)/.local
	$(VENV)/bin/coevo demo

# A process holds one kind of session, so each engine gets a run of its own.
test: java $(VENV)/.test
	$(VENV)/bin/pytest -q -m "not slow"
	$(VENV)/bin/pytest -q --engine spark -m "$(QUICK_ON_SPARK)"

test-slow: test-slow-sail test-slow-spark

test-slow-sail: $(VENV)/.test
	$(VENV)/bin/pytest -q -m slow

test-slow-spark: java $(VENV)/.test
	$(VENV)/bin/pytest -q --engine spark -m "not ($(QUICK_ON_SPARK))"

# The versions of Databricks Runtime 15.4, with the package installed on top as it is there.
test-spark35: java $(OLD)/.platform
	$(OLD)/bin/python $(PIP) .
	$(OLD)/bin/python -m pip freeze | grep -x -F -f tests/spark35.txt | diff - tests/spark35.txt
	$(OLD)/bin/python $(PIP) --constraint tests/spark35.txt ".[test]"
	$(OLD)/bin/pytest -q --engine spark -m spark35

test-lowest: $(LOWEST)/bin/python
	$(LOWEST)/bin/python $(PIP) --no-compile --constraint tests/lowest.txt ".[local]" hypothesis openpyxl pytest
	$(LOWEST)/bin/pytest -q -m "not slow" $(ON_LOWEST)

# A standalone cluster, a Connect server, an S3 server (if `weed` is on PATH) and real installs.
test-deployment: java $(VENV)/.test
	$(VENV)/bin/pytest -q --engine deployment

install-tests: $(VENV)/.test

lint: $(VENV)/.lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

bench: $(VENV)/.bench
	$(VENV)/bin/python -m benchmarks.pipeline

java:
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -version 2>&1 | grep -q -E 'version "(17|21)' || { \
	    echo "The tests run on Apache Spark too, which needs Java 17 (or 21). Install it, or set"; \
	    echo "JAVA_HOME. On Debian: apt install openjdk-17-jre-headless. make demo needs no Java."; \
	    exit 1; } >&2

$(VENV)/bin/python $(OLD)/bin/python $(LOWEST)/bin/python:
	@$(PYTHON) -c 'import os, sys; last = 13 if (sys.platform, os.uname().machine) == ("darwin", "x86_64") else 14; \
	    sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, last) and f"Python 3.11 to 3.{last} is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(@:/bin/python=)

$(VENV)/.local $(VENV)/.test $(VENV)/.lint $(VENV)/.bench: $(VENV)/.%: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(VENV)/bin/python $(PIP) --constraint constraints.txt --editable ".[local,$*]"
	$(VENV)/bin/python -m compileall -q coevo_spark
	@touch $@

$(OLD)/.platform: tests/spark35.txt | $(OLD)/bin/python
	$(OLD)/bin/python $(PIP) --requirement tests/spark35.txt
	@touch $@
