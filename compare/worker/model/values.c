/* Lists of parameter values, in the command line's words. */
#include "compare/worker/model/model.h"

#include "common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LIST = 100000 };

void values_add(value_list *list, double value)
{
    list->at = must_have(realloc(list->at, (list->count + 1) * sizeof *list->at));
    list->at[list->count++] = value;
}

bool values_have(const value_list *list, double value)
{
    for (int i = 0; i < list->count; i++)
        if (list->at[i] == value)
            return true;
    return false;
}

char *parameter_value_text(const parameter *of, double value)
{
    return text_of("%s",
                   of->kind == PARAMETER_CHOICE ? of->choices.at[(int)value] : exact_figure(value).text);
}

static lks_status parse_number(const parameter *of, const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text || *end || isspace((unsigned char)*text) || isnan(*value))
        return bad_input("%s: '%.100s' is not a number", of->name, text);
    if (of->kind == PARAMETER_REAL ? isinf(*value) : fabs(*value) >= 0x1p53)
        return bad_input("%s: %.100s is too large", of->name, text);
    if (of->kind != PARAMETER_REAL && *value != floor(*value))
        return bad_input("%s: %.100s is not a whole number", of->name, text);
    return success();
}

static lks_status parse_value(const parameter *of, const char *text, double *value)
{
    TRY(parse_number(of, text, value));
    if (of->kind == PARAMETER_SIZE && *value < (of->lo > 0))
        return bad_input("%s is %.100s; a size must be at least %d", of->name, text, of->lo > 0);
    if (of->kind == PARAMETER_INT && (*value < (double)of->lo || *value > (double)of->hi))
        return bad_input("%s is %.100s; it must be from %" PRId64 " to %" PRId64, of->name, text, of->lo,
                         of->hi);
    return success();
}

static lks_status add_choice(const parameter *of, const char *text, value_list *list)
{
    char *known = NULL;
    int place = 0;
    for (; place < of->choices.count && !text_is(of->choices.at[place], text); place++)
        text_join(&known, ", ", "%s", of->choices.at[place]);
    lks_status status = success();
    if (place < of->choices.count)
        values_add(list, place);
    else
        status = bad_input("%s: '%.100s' is not one of %.280s", of->name, text, known);
    free(known);
    return status;
}

/* Takes the item apart in place. */
static lks_status add_numbers(const parameter *of, char *item, value_list *list)
{
    char *dots = strstr(item, ".."), *colon = dots ? strchr(dots, ':') : NULL;
    double lo = 0, hi = 0, step = 0;
    if (dots)
        *dots = '\0';
    if (colon)
        *colon = '\0';
    TRY(parse_value(of, item, &lo));
    TRY(parse_value(of, dots ? dots + 2 : item, &hi));
    if (colon)
        TRY(parse_number(of, colon + 1, &step));
    if (hi < lo)
        return bad_input("%s: the range %.15g..%.15g runs backwards", of->name, lo, hi);
    if (colon && step <= 0)
        return bad_input("%s: a range's step must be above 0", of->name);
    if (colon && (hi - lo) / step > LONGEST_LIST)
        return bad_input("%s: that range has more than %d values", of->name, LONGEST_LIST);
    if (!colon && lo < hi && lo <= 0)
        return bad_input("%s: a doubling range must start above 0; give a step, as in lo..hi:1", of->name);
    for (int i = 0; colon ? i <= (hi - lo) / step + 1e-9 : ldexp(lo, i) < hi; i++)
        values_add(list, colon ? lo + i * step : ldexp(lo, i));
    if (!colon)
        values_add(list, hi);
    return success();
}

lks_status parse_values(const parameter *of, const char *text, value_list *list)
{
    text_list items = split_text(text, ",");
    lks_status status = success();
    for (int i = 0; i < items.count && !status.code; i++)
        status = of->kind == PARAMETER_CHOICE ? add_choice(of, items.at[i], list)
                                              : add_numbers(of, items.at[i], list);
    texts_free(&items);
    return status;
}
