#include "compare/files/lightfield/microscope.h"

#include "common/lightfield/arguments.h"
#include "common/lists.h"
#include "compare/files/files.h"
#include "fixtures/lightfield/microscope.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One number, or lo..hi:step. */
static lks_status add_depths(char *item, double *depths, int64_t *count)
{
    char *dots = strstr(item, ".."), *end = NULL;
    if (dots)
        *dots = '\0';
    double lo = strtod(item, &end), hi = lo, step = 1;
    bool whole = end != item && !*end;
    if (dots) {
        *dots = '.';
        hi = strtod(dots + 2, &end);
        step = end != dots + 2 && *end == ':' ? strtod(end + 1, &end) : 0;
    }
    /* A step such as 0.1 is not exact, and must still reach the end. */
    double steps = floor((hi - lo) / step + 1e-9);
    if (!whole || *end || step == 0 || !(steps >= 0))
        return bad_input("depths: '%.100s' is no file, number or range such as -60..60:5", item);
    if (steps >= (double)(LF_MOST_PLANES - *count))
        return bad_input("there may be %d depths at most", LF_MOST_PLANES);
    for (int i = 0; i <= (int)steps; i++)
        depths[(*count)++] = lo + i * step;
    return success();
}

static lks_status list_depths(const char *word, array *depths)
{
    TRY(array_create(depths, LKS_F64, LKS_SHAPE(LF_MOST_PLANES)));
    text_list items = split_text(word, ",");
    lks_status status = success();
    depths->shape.extent[0] = 0;
    for (int i = 0; i < items.count && !status.code; i++)
        status = add_depths(items.at[i], depths->data, &depths->shape.extent[0]);
    texts_free(&items);
    return status;
}

static lks_status read_depths(const char *word, array *depths)
{
    if (!text_is(word, "-") && !word[strspn(word, "0123456789+-.,:eE")] && access(word, F_OK) != 0)
        return list_depths(word, depths);
    array_source source;
    array file = {0};
    TRY(source_open_columns(text_is(word, "-") ? "/dev/stdin" : word, "depth|depths|z", &source));
    TRY(source_load(&source, &file));
    lks_status status = array_convert(&file, LKS_F64, depths);
    array_free(&file);
    return status;
}

/* False for a word that is no number, which is reported with the other parameters. Of a list, it takes the
 * first. */
static bool read_word(const binding *b, const char *name, const char *usual, double *value, char **assumed)
{
    const char *word = binding_word(b, name);
    char *end = NULL;
    if (!word)
        text_join(assumed, " ", "%s=%s", name, usual);
    *value = strtod(word ? word : usual, &end);
    return end != word && fabs(*value) < 0x1p53;
}

/* Another microscope's PSF would deconvolve without complaint, so whatever is assumed is said. */
static bool read_optics(binding *b, lks_lightfield_optics *o)
{
    char *assumed = NULL;
    double lenslet = 0;
    bool numbers = read_word(b, "lenslet", exact_figure(LF_USUAL_LENSLET).text, &lenslet, &assumed);
    o->lenslet = numbers ? (int64_t)lenslet : 0;
    for (size_t i = 0; i < COUNT_OF(lf_optics_reals); i++)
        numbers &=
            read_word(b, lf_optics_reals[i].name, lf_optics_reals[i].usual, lf_optics_real(o, i), &assumed);
    if (assumed)
        binding_note(b, "the microscope is taken to have %s", assumed);
    free(assumed);
    return numbers;
}

lks_status lf_bind_microscope(binding *b)
{
    const char *word = binding_word(b, "depths");
    array depths = {0};
    if (!word)
        return success();
    lks_status status = read_depths(word, &depths);
    if (status.code) {
        array_free(&depths);
        return status;
    }
    binding_add_array(b, "depths", depths);
    binding_set_state(b, memcpy(zeroed(1, array_bytes(&depths)), depths.data, array_bytes(&depths)));
    lks_lightfield_optics o = {.size = sizeof o, .planes = array_scalars(&depths)};
    if (!read_optics(b, &o) || binding_word(b, "reach"))
        return success();
    TRY(lks_lightfield_psf_reach(&o, depths.data, &o.reach));
    binding_set_word(b, "reach", "%d", (int)o.reach);
    return success();
}
