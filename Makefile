# make              the program, its worker and the libraries, under build/
# make setup        installs what is missing, with apt (never a driver)
# make report       checks, sweeps and writes build/report/index.html
# make test         the Criterion suite; TESTS='resize*/*' narrows it
# make test-gpu     its GPU tests, which then fail without a GPU
# make lint         clang-format and clang-tidy; FILES='a.c b.c' narrows it
# make fuzz         libFuzzer on the file parsers, with clang; FUZZ=files and FUZZ_SECONDS=20 narrow it
# make install      into PREFIX (/usr/local), under DESTDIR; make uninstall takes it out
# make dist         the source, as build/lockstep-VERSION.tar.gz
#
# Variables: BUILD, CC, CFLAGS, NVCC (empty for a build without CUDA), CUDA_ARCHS, NPP_HOME, WERROR=1, SANITIZE=1.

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
.PHONY: all report test test-gpu lint clean

include mk/features.mk mk/build.mk mk/fuzz.mk mk/install.mk

report: all
	$(BUILD)/lockstep check
	$(BUILD)/lockstep sweep -o $(BUILD)/results.jsonl
	$(BUILD)/lockstep plot $(BUILD)/results.jsonl -o $(BUILD)/report

test: all $(BUILD)/lockstep-tests
	$(TEST_ENVIRONMENT) $(BUILD)/lockstep-tests --jobs $(JOBS) --verbose $(if $(TESTS),--filter '$(TESTS)')

test-gpu: all $(BUILD)/lockstep-tests
	LOCKSTEP_REQUIRE_GPU=1 $(BUILD)/lockstep-tests --jobs 1 --verbose --filter '$(or $(TESTS),gpu_*/*)'

lint:
	@JOBS=$(JOBS) TIDY_FLAGS='$(HOST_FLAGS) $(TEST_FLAGS)' CUDA_INCLUDE='$(CUDA_HOME)/include' ci/lint $(FILES)

clean:
	rm -rf $(BUILD)

endif
