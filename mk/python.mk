# The Python package: the worker as a library for an interpreter to load, the tests, and the wheel.

PYTHON ?= python3

all: $(BUILD)/lockstep-worker.so

$(BUILD)/lockstep-worker.so: mk/exports.map $(call objects_of,$(filter-out $(MAINS),$(WORKER) $(SHARED)))
	$(call say,link,$@); $(LINK) -shared -Wl,--version-script=mk/exports.map,-Bsymbolic $(WORKER_LIBS)
