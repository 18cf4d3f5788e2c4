# The Python package: the worker as a library for an interpreter to load, the tests, and the wheel.

# Unless PYTHON names an interpreter that has what the tests need, they get an environment of their own.
PYTHON_TOOLS := build-tools/python
PYTHON ?= $(PYTHON_TOOLS)/bin/python

all: $(BUILD)/lockstep-worker.so

$(BUILD)/lockstep-worker.so: mk/exports.map $(call objects_of,$(filter-out $(MAINS),$(WORKER) $(SHARED)))
	$(call say,link,$@); $(LINK) -shared -Wl,--version-script=mk/exports.map,-Bsymbolic $(WORKER_LIBS)

$(PYTHON_TOOLS)/ready: pyproject.toml
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet numpy cffi cloudpickle pytest
	@touch $@

# An interpreter can't load a sanitized library, and TESTS names Criterion's suites.
.PHONY: test-python wheel
test-python: all $(if $(filter $(PYTHON_TOOLS)/%,$(PYTHON)),$(PYTHON_TOOLS)/ready)
	LOCKSTEP=$(abspath $(BUILD))/lockstep $(PYTHON) -m pytest --quiet -rs
WITH_PYTHON := $(if $(TESTS)$(SANITIZE),,$(MAKE) --no-print-directory test-python)

wheel: all $(if $(filter $(PYTHON_TOOLS)/%,$(PYTHON)),$(PYTHON_TOOLS)/ready)
	+$(PYTHON) -m pip wheel --no-deps --wheel-dir $(BUILD) .
