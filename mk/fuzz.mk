# Each tests/fuzz/NAME.c is a libFuzzer target that starts from NAME.seeds. It is linked with those of the
# parsers' objects that it needs.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 20
FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_FLAGS := $(filter-out -fopenmp,$(HOST_FLAGS)) -Wno-unknown-pragmas -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZED := $(call sources_in,common/*.c compare/records/*.c compare/files/*.c compare/files/*/*.c fixtures/*.c fixtures/*/*.c)

.PHONY: fuzz
fuzz: $(addprefix $(BUILD)/fuzz/,$(FUZZ))
	@set -e; for name in $(FUZZ); do ci/fuzz $(BUILD)/fuzz/$$name tests/fuzz/$$name.seeds $(FUZZ_SECONDS); done

$(BUILD)/fuzz/%.c.o: %.c $(BUILD)/host-flags
	$(call say,cc,$<); $(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(BUILD)/fuzz/parsers.a: $(FUZZED:%=$(BUILD)/fuzz/%.o)
	@rm -f $@; $(AR) qcs $@ $^

$(addprefix $(BUILD)/fuzz/,$(FUZZ)): $(BUILD)/fuzz/%: $(BUILD)/fuzz/tests/fuzz/%.c.o $(BUILD)/fuzz/parsers.a
	$(call say,link,$@); $(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(FORMAT_LIBS) $(JSON_LIBS)

-include $(wildcard $(BUILD)/fuzz/*/*.d $(BUILD)/fuzz/*/*/*.d $(BUILD)/fuzz/*/*/*/*.d)
