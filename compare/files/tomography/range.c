#include "compare/files/tomography/range.h"

#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Takes `prefix` and a whole number from the text, if both are there. */
static bool take_number(const char **text, const char *prefix, int64_t *number)
{
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0 || !strspn(*text + length, "0123456789"))
        return false;
    *number = strtoll(*text + length, (char **)text, 10);
    return true;
}

lks_status parse_range(const char *name, const char *text, int64_t extent, index_range *range)
{
    const char *rest = text;
    int64_t first = extent / 2, step = 1;
    bool numbered = take_number(&rest, "", &first);
    int64_t last = first;
    if (take_number(&rest, "..", &last))
        take_number(&rest, ":", &step);
    if (!text_is(text, "middle") && (!numbered || *rest || last < first || step < 1))
        return bad_input(
            "%s is '%.100s'; give a number, 'middle', or a rising range such as 10..19 or 0..90:10", name,
            text);
    if (last >= extent)
        return bad_input("%s is %.100s, but the detector has only 0..%" PRId64, name, text, extent - 1);
    *range = (index_range){first, (last - first) / step + 1, LESSER(step, extent)};
    return success();
}
