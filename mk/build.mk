# Which source goes where. A family's folders are found by their place, so a new one needs no line here.

sources_in = $(filter-out $(foreach format,$(FORMATS_OFF),%$(format).c),$(sort $(wildcard $(1))))
objects_of = $(patsubst %,$(BUILD)/objects/%.o,$(1))
# Each folder's absent.c stands in for its CUDA code.
accel_in = $(foreach folder,$(1),$(if $(2),$(filter-out %/absent.c,$(wildcard $(folder)*.cu $(folder)*.c)),$(wildcard $(folder)absent.c)))

MAINS := compare/program/cli/main.c compare/worker/requests/main.c
ORACLES := $(wildcard reference/*/*oracle.c)
GEOMETRY := $(wildcard common/*/*.c)
CPU := $(filter-out $(ORACLES),$(wildcard reference/*/*.c))
CUDA := $(call accel_in,$(filter-out accel/runtime/ accel/peers/,$(sort $(dir $(wildcard accel/*/*)))),$(NVCC))
ON_DEMAND := accel/runtime/on_demand.s
API := $(wildcard compare/api/*.c)
SHARED := $(wildcard common/*.c compare/records/*.c)
# The program loads neither OpenMP nor CUDA; its workers do.
PROGRAM := $(wildcard compare/program/*/*.c)
WORKER := $(call sources_in,compare/worker/*/*.c compare/files/*.c compare/files/*/*.c compare/cases/*.c fixtures/*.c fixtures/*/*.c) \
    $(ORACLES) $(GEOMETRY) $(CPU) $(CUDA) $(call accel_in,accel/runtime/,$(NVCC)) $(call accel_in,accel/peers/,$(NPP_LIBRARIES)) $(if $(NVCC),$(ON_DEMAND))
# The tests compile the plug-ins as a user would.
SUITE := $(call sources_in,$(foreach folder,$(filter-out tests/faults/ tests/plugins/ tests/fuzz/ tests/ports/,$(wildcard tests/*/)),$(folder)*.c))

LIBRARIES := $(addprefix $(BUILD)/lib/,liblockstep.so liblockstep-cpu.so liblockstep-cuda.so)
HEADERS := $(addprefix $(BUILD)/,$(wildcard include/*.h include/*/*.h))
WORKER_LIBS := $(JSON_LIBS) $(CPU_LIBS) $(FORMAT_LIBS) $(PEER_LIBS) $(CUDA_LIBS) -ldl
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o,$^)
say = @mkdir -p $(@D); printf '  %-5s %s\n' $(1) $(2)

all: $(BUILD)/lockstep $(BUILD)/lockstep-worker $(LIBRARIES) $(HEADERS)
	@for feature in $(OFF); do echo "Off in this build: $$feature"; done

$(BUILD)/lockstep: $(call objects_of,$(PROGRAM) $(SHARED))
	$(call say,link,$@); $(LINK) $(JSON_LIBS)

# Plug-ins find lockstep.h's functions, and the algorithms, in the worker itself.
$(BUILD)/lockstep-worker: $(call objects_of,$(WORKER) $(SHARED))
	$(call say,link,$@); $(LINK) -Wl,--export-dynamic-symbol='lks_*' $(WORKER_LIBS)

$(BUILD)/fixed-tolerance: $(call objects_of,benchmarks/fixed_tolerance.c $(filter-out $(MAINS),$(WORKER) $(SHARED)))
	$(call say,link,$@); $(LINK) -Wl,--export-dynamic-symbol='lks_*' $(WORKER_LIBS)

$(BUILD)/lockstep-tests: $(call objects_of,$(filter-out $(MAINS),$(SUITE) $(PROGRAM) $(WORKER) $(SHARED) $(API)))
	$(if $(CRITERION),,$(error The tests need Criterion; run make setup))
	$(call say,link,$@); $(LINK) $(WORKER_LIBS) $(call libraries_of,$(CRITERION))

$(BUILD)/lib/liblockstep.so: $(call objects_of,$(API))
$(BUILD)/lib/liblockstep-cpu.so: $(call objects_of,$(CPU) $(GEOMETRY))
$(BUILD)/lib/liblockstep-cpu.so: LIBS := $(CPU_LIBS)
$(BUILD)/lib/liblockstep-cuda.so: $(call objects_of,$(CUDA) $(GEOMETRY))
$(BUILD)/lib/liblockstep-cuda.so: LIBS := $(CUDA_LIBS) $(CUDA_MATH_LIBS)
$(LIBRARIES): mk/exports.map $(call objects_of,common/version.c)
	$(call say,link,$@); $(LINK) -shared -Wl,-soname,$(@F).0,--version-script=mk/exports.map,--no-undefined $(LIBS) -lm -ldl
	@ln -sf $(@F) $@.0

$(BUILD)/include/%: include/%
	@mkdir -p $(@D); cp $< $@

# Each of these files is rewritten only when its text changes, which then rebuilds what depends on it.
SETTINGS := $(strip $(CC) $(CFLAGS) $(SANITIZERS) $(if $(NVCC),; nvcc $(NVCCFLAGS) $(GENCODE)))
$(BUILD)/settings.h: TEXT := \#define BUILD_FLAGS "$(subst ",\",$(subst ',,$(SETTINGS)))"
$(BUILD)/host-flags: TEXT := $(CC) $(HOST_FLAGS) $(CUDA_INCLUDES) $(CFLAGS) $(SANITIZERS) $(FORMATS_OFF) $(NPP_LIBRARIES)
$(BUILD)/device-flags: TEXT := $(NVCC) $(DEVICE_FLAGS) $(NVCCFLAGS) $(GENCODE) $(BACK_END_GENCODE)
.PHONY: always
$(BUILD)/settings.h $(BUILD)/host-flags $(BUILD)/device-flags: always
	$(if $(strip $(MISSING)),$(error Lockstep needs $(strip $(MISSING)) and pkg-config; run make setup))
	@mkdir -p $(@D); printf '%s\n' '$(subst ','\'',$(TEXT))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/objects/%.c.o: %.c $(BUILD)/host-flags
	$(call say,cc,$<); $(CCACHE) $(CC) $(HOST_FLAGS) $(CFLAGS) $(SANITIZERS) -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

$(BUILD)/objects/%.cu.o: %.cu $(BUILD)/device-flags
	$(call say,nvcc,$<); $(CCACHE) $(NVCC) $(DEVICE_FLAGS) $(NVCCFLAGS) $(GENCODE) -MMD -MP -c $< -o $@

$(call objects_of,$(ON_DEMAND)): $(ON_DEMAND) $(call objects_of,$(filter-out $(ON_DEMAND),$(filter accel/%,$(WORKER))))
	$(call say,as,$<); nm -u $(filter %.o,$^) | sed -En 's/.* (cublas|cufft)/on_demand \1/p' | sort -u | cat $< - | $(CC) -x assembler -c - -o $@

REPORTING := $(call objects_of,$(shell grep -l BUILD_FLAGS compare/*/*/*.c))
$(REPORTING): $(BUILD)/settings.h
$(REPORTING): HOST_FLAGS += -include $(BUILD)/settings.h

# Code for Hopper alone, which its caller launches only there.
$(BUILD)/objects/%hopper.cu.o: GENCODE := -gencode arch=compute_90a,code=sm_90a
$(BUILD)/objects/accel/runtime/%: GENCODE := $(BACK_END_GENCODE)
$(BUILD)/objects/accel/%: HOST_FLAGS += $(CUDA_INCLUDES)
$(BUILD)/objects/tests/%: HOST_FLAGS += $(TEST_FLAGS)
$(BUILD)/objects/tests/%: CFLAGS += -O1

# The assembler reads what common/embed.h names, out of the compiler's sight.
EMBEDDING := $(call objects_of,$(shell grep -l '^EMBED' compare/*/*/*.c))
$(EMBEDDING): CCACHE :=
$(EMBEDDING): $(wildcard plots/* compare/program/cli/templates/* compare/program/plugins/*.s)

-include $(wildcard $(BUILD)/objects/*/*.d $(BUILD)/objects/*/*/*.d $(BUILD)/objects/*/*/*/*.d)
