/* A libFuzzer target for the results reader. */
#include "compare/records/reader.h"

#include <stdlib.h>

static void append(void *records, json_t *record)
{
    json_array_append(records, record);
}

/* What is called whole reads again alone, to the same records, since --resume cuts the file there. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *records = json_array(), *again = json_array();
    results_extent extent;
    if (!results_parse("input", (const char *)data, size, append, records, &extent).code &&
        (extent.whole_bytes > size ||
         results_parse("input", (const char *)data, extent.whole_bytes, append, again, &extent).code ||
         !json_equal(records, again)))
        abort();
    json_decref(records);
    json_decref(again);
    return 0;
}
