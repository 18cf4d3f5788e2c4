#include "compare/worker/judge/thresholds.h"

#include <link.h>
#include <math.h>

enum { MOST_CONSTANTS = 96, MOST_BYTES = 1 << 20 };

typedef struct {
    uintptr_t code;
    value_list found;
} search;

/* Text and tables look like floats too, but hardly ever like one with three digits. */
static bool looks_typed(double value, bool single)
{
    if (!(fabs(value) >= 1e-12 && fabs(value) <= 1e5))
        return false;
    char text[32];
    snprintf(text, sizeof text, "%.3g", value);
    double typed = strtod(text, NULL);
    return single ? (float)typed == (float)value : typed == value;
}

static void scan(search *s, const char *bytes, size_t size)
{
    for (size_t at = 0; at + sizeof(double) <= size && s->found.count < MOST_CONSTANTS; at += sizeof(float)) {
        float single;
        double whole;
        memcpy(&single, bytes + at, sizeof single);
        memcpy(&whole, bytes + at, sizeof whole);
        double value = at % sizeof whole == 0 && looks_typed(whole, false) ? whole
                       : looks_typed(single, true)                         ? single
                                                                           : 0;
        if (value != 0 && !values_have(&s->found, value))
            values_add(&s->found, value);
    }
}

/* The constants lie in the read-only segment that follows the code. */
static int search_library(struct dl_phdr_info *library, size_t size, void *state)
{
    search *s = state;
    (void)size;
    bool past_code = false;
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum;
         part++) {
        uintptr_t start = library->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && past_code && part->p_flags == PF_R && *library->dlpi_name)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers */
            scan(s, (const char *)start, LESSER(part->p_filesz, MOST_BYTES));
        past_code = past_code || (part->p_type == PT_LOAD && s->code - start < part->p_memsz);
    }
    return past_code;
}

value_list likely_thresholds(const lks_problem *p)
{
    static const double fond[] = {0, 0.5, 1, 2, 3, 4, 6, 8, 10, 127, 128, 255, 256};
    static double constants[MOST_CONSTANTS];
    static int constant_count;
    static lks_run_fn *searched;
    if (searched != p->of->variants->run) {
        search s = {.code = (uintptr_t)(searched = p->of->variants->run)};
        dl_iterate_phdr(search_library, &s);
        for (constant_count = 0; constant_count < s.found.count; constant_count++)
            constants[constant_count] = s.found.at[constant_count];
        free(s.found.at);
    }
    value_list all = {0};
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < COUNT_OF(fond); i++)
            values_add(&all, sign * fond[i] + 0.0);
        for (int i = 0; i < constant_count; i++)
            values_add(&all, sign * constants[i]);
        EACH_PARAMETER (i, p->of)
            values_add(&all, sign * p->values[i] + 0.0);
    }
    return all;
}
