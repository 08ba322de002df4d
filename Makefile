PYTHON ?= python3
VENV := .venv
OLD := .venv-spark35
PIP := -m pip install --quiet --disable-pip-version-check
QUICK_ON_SPARK := spark35 and not slow

.PHONY: demo test test-slow test-spark35 test-deployment lint bench java

demo: $(VENV)/.local
	$(VENV)/bin/coevo demo

# A process holds one kind of session, so each engine gets a run of its own.
test: java $(VENV)/.test
	$(VENV)/bin/pytest -q -m "not slow"
	$(VENV)/bin/pytest -q --engine spark -m "$(QUICK_ON_SPARK)"

test-slow: java $(VENV)/.test
	$(VENV)/bin/pytest -q -m slow
	$(VENV)/bin/pytest -q --engine spark -m "not ($(QUICK_ON_SPARK))"

# The versions of Databricks Runtime 15.4, with the package installed on top as it is there.
test-spark35: java $(OLD)/.platform
	$(OLD)/bin/python $(PIP) .
	$(OLD)/bin/python -m pip freeze | grep -x -F -f tests/spark35.txt | diff - tests/spark35.txt
	$(OLD)/bin/python $(PIP) --constraint tests/spark35.txt ".[test]"
	$(OLD)/bin/pytest -q --engine spark -m spark35

# A standalone cluster, a Connect server, an S3 server (if `weed` is on PATH) and real installs.
test-deployment: java $(VENV)/.test
	$(VENV)/bin/pytest -q --engine deployment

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

$(VENV)/bin/python $(OLD)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(@:/bin/python=)

$(VENV)/.local $(VENV)/.test $(VENV)/.lint $(VENV)/.bench: $(VENV)/.%: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(VENV)/bin/python $(PIP) --constraint constraints.txt --editable ".[local,$*]"
	$(VENV)/bin/python -m compileall -q coevo_spark
	@touch $@

$(OLD)/.platform: tests/spark35.txt | $(OLD)/bin/python
	$(OLD)/bin/python $(PIP) --requirement tests/spark35.txt
	@touch $@
