#include "compare/files/radio/words.h"

#include "common/text.h"
#include "compare/files/files.h"

#include <stdlib.h>

lks_status read_word(const binding *b, const char *name, double least, double *value)
{
    const char *text = binding_word(b, name);
    char *end = NULL;
    *value = text ? strtod(text, &end) : *value;
    if (text && (end == text || *end || !(*value >= least && *value <= 0x1p52)))
        return bad_input("with these files, %s must be one number, of at least %g, and not '%.100s'", name,
                         least, text);
    return success();
}

lks_status take_choice(binding *b, const char *name, const char *first, const char *second, bool *is_second)
{
    const char *text = binding_word(b, name);
    if (!text)
        return success();
    if (!text_is(text, first) && !text_is(text, second))
        return bad_input("%s is '%.100s'; it must be %s or %s", name, text, first, second);
    *is_second = text_is(text, second);
    binding_drop_word(b, name);
    return success();
}

void suggest(binding *b, const char *name, double value)
{
    if (!binding_word(b, name))
        binding_set_word(b, name, "%.17g", value);
}

static const char *columns_of(const char *input)
{
    static const char *const headings[][2] = {
        {"positions", "east|easting|x|e,north|northing|y|n,up|z|u|height|elevation"},
        {"sources", "l,m,power|flux"},
        {"frequencies", "frequency|frequencies|freq"}};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (text_is(input, headings[i][0]))
            return headings[i][1];
    return NULL;
}

lks_status load_as(binding *b, const char *name, lks_type type, array *a)
{
    const char *path = binding_word(b, name);
    array_source source;
    array given = {0};
    TRY(source_open_columns(text_is(path, "-") ? "/dev/stdin" : path, columns_of(name), &source));
    TRY(source_load(&source, &given));
    if (!dtype_holds(type, given.type))
        binding_note(b, "%s is narrowed from %s to %s", name, dtype_of(given.type)->name,
                     dtype_of(type)->name);
    lks_status status = array_convert(&given, type, a);
    array_free(&given);
    return status.code ? failure(status.code, "%s: %.400s", name, status.message) : status;
}

lks_status load_triples(binding *b, const char *name, const char *columns, array *a)
{
    TRY(load_as(b, name, LKS_F64, a));
    if (a->shape.rank > 2 || a->shape.extent[a->shape.rank - 1] != 3)
        return bad_input("%s is %s; it must have three columns: %s", name, shape_as_text(&a->shape).text,
                         columns);
    a->shape = LKS_SHAPE(array_scalars(a) / 3, 3);
    return success();
}
