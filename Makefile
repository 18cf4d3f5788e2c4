# make              the program, its worker and the libraries, under build/
# make setup        installs what is missing, with apt (never a driver)
# make report       checks, sweeps and writes build/report/index.html; REPORT='gemm resize' narrows it
# make test         the Criterion suite and then pytest; TESTS='resize*/*' narrows it to some of the first
# make test-python  pytest alone
# make test-gpu     its GPU tests, which then fail without a GPU
# make test-seeds   the right ports on 100 seeds, and the corpus of right and wrong ones on 20
# make lint         formatting and static analysis; FILES='a.c b.c' or SINCE=COMMIT narrows it
# make fuzz         libFuzzer on the file parsers, with clang; FUZZ=files and FUZZ_SECONDS=20 narrow it
# make c-reference  docs/reference/, from the headers in include/
# make install      into PREFIX (/usr/local), under DESTDIR; make uninstall takes it out
# make wheel        the Python package with the engine in it, as build/lockstep-VERSION-*.whl
# make dist         the source, as build/lockstep-VERSION.tar.gz
#
# Variables: BUILD, CC, CFLAGS, NVCC (empty for a build without CUDA), CUDA_ARCHS, NPP_HOME, CCACHE, PYTHON, WERROR=1, SANITIZE=1.

BUILD ?= build
JOBS ?= $(shell nproc)

# What setup installs changes what the build finds, so the other goals get a make of their own.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
LATER := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(LATER)
setup:
	@ci/setup
	@$(if $(LATER),$(MAKE) --no-print-directory $(LATER))
$(LATER): setup
	@:
else

MAKEFLAGS += -j$(JOBS) --no-builtin-rules
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
.PHONY: all report test test-gpu test-seeds lint c-reference clean

include mk/cuda.mk mk/features.mk mk/build.mk mk/fuzz.mk mk/install.mk mk/python.mk

# A failure is drawn too, and then fails the target.
report: all
	@status=0; results="$(BUILD)/check.jsonl $(BUILD)/photograph.jsonl $(BUILD)/sweep.jsonl"; rm -f $$results; \
	$(BUILD)/lockstep check $(REPORT) -o $(BUILD)/check.jsonl || status=$$?; \
	$(BUILD)/lockstep sweep resize src=fixtures/samples/cat.png width=320 height=213 -o $(BUILD)/photograph.jsonl || status=$$?; \
	$(BUILD)/lockstep sweep $(REPORT) -o $(BUILD)/sweep.jsonl || status=$$?; \
	$(BUILD)/lockstep plot $$(ls $$results) -o $(BUILD)/report && exit $$status

test: all $(BUILD)/lockstep-tests
	ci/test $(BUILD) --jobs $(JOBS) $(if $(TESTS),--filter '$(TESTS)')
	+$(WITH_PYTHON)

test-gpu: all $(BUILD)/lockstep-tests
	LOCKSTEP_REQUIRE_GPU=1 ci/test $(BUILD) --jobs 1 --filter '$(or $(TESTS),gpu_*/*)'

test-seeds: all $(BUILD)/lockstep-tests
	LOCKSTEP_SEEDS=100 LOCKSTEP_CORPUS_SEEDS=20 ci/test $(BUILD) --jobs $(JOBS) --filter '*_ports/*'

lint:
	@JOBS=$(JOBS) SINCE='$(SINCE)' TIDY_FLAGS='$(HOST_FLAGS) $(CUDA_INCLUDES) $(TEST_FLAGS)' CUDA_HOME='$(CUDA_HOME)' NPP_HOME='$(if $(NPP_LIBRARIES),$(NPP_HOME))' ci/lint $(FILES)

c-reference:
	@rm -rf docs/reference && mkdir docs/reference
	@for header in include/*.h include/*/*.h; do \
	    awk -f mk/c-reference.awk $$header >docs/reference/$$(basename $$header .h).md || exit; done

clean:
	rm -rf $(BUILD)

endif
