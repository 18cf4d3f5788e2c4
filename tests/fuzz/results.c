/* A libFuzzer target for the results reader. */
#include "compare/records/reader.h"

#include <stdlib.h>

/* What is called whole reads again alone, to the same records, since --resume cuts the file there. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    results_file file, again = {0};
    if (!results_parse("input", (const char *)data, size, &file).code &&
        (file.whole_bytes > size ||
         results_parse("input", (const char *)data, file.whole_bytes, &again).code ||
         !json_equal(file.records, again.records)))
        abort();
    json_decref(file.records);
    json_decref(again.records);
    return 0;
}
