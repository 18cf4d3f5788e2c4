/* A libFuzzer target for the results reader. */
#include "compare/records/reader.h"

#include <stdlib.h>

static void append(void *records, json_t *record, real_list times)
{
    EACH (sample, times)
        push(list_at(record, "samples"), json_figure(*sample));
    json_array_append(records, record);
}

static lks_status parse(const void *bytes, size_t size, json_t *records, results_extent *extent)
{
    FILE *stream = must_have(fmemopen((void *)bytes, size, "r"));
    lks_status status = results_parse("r.jsonl", stream, append, records, extent);
    fclose(stream);
    return status;
}

/* What is called whole reads again alone, to the same records, since --resume cuts the file there. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *records = json_array(), *again = json_array();
    results_extent extent;
    if (!parse(data, size, records, &extent).code &&
        (extent.whole_bytes > size || parse(data, extent.whole_bytes, again, &extent).code ||
         !json_equal(records, again)))
        abort();
    json_decref(records);
    json_decref(again);
    return 0;
}
