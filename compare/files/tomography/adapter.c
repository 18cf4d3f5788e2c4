/* Raw scans in place of `sinogram`, center=auto, and stacks as TIFF pages. */
#include "compare/files/adapter.h"

#include "common/text.h"
#include "compare/files/files.h"
#include "compare/files/tomography/axis.h"
#include "compare/files/tomography/sinograms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows of a stack of projections that are added up to find its axis. */
enum { AXIS_ROWS = 32 };

static const char *const own_words[] = {"projections", "flats", "darks", "keys", "air", "rows"};

static bool word_is(const binding *b, const char *name, const char *text)
{
    return text_is(or_empty(binding_word(b, name)), text);
}

/* `sum` is [angles][bins]. */
static lks_status add_up_sinograms(scan *s, index_range rows, double *sum)
{
    array_source source;
    array one;
    int64_t got = 0;
    TRY(sinograms_open(s, rows, false, &source));
    lks_status status = array_create(&one, LKS_F32, LKS_SHAPE(s->angles, s->bins));
    while (!status.code && !(status = source.read(&source, 1, one.data, &got)).code && got)
        for (int64_t i = 0; i < s->angles * s->bins; i++)
            sum[i] += ((const float *)one.data)[i];
    array_free(&one);
    source.close(&source);
    return status;
}

static lks_status locate_axis(binding *b, scan *s, index_range rows)
{
    double arc = binding_word(b, "arc") ? strtod(binding_word(b, "arc"), NULL) : 180;
    array room;
    TRY(array_create(&room, LKS_F64, LKS_SHAPE(s->bins + 1, s->angles)));
    double *theta = memset(room.data, 0, array_bytes(&room)), *sum = theta + s->angles;
    for (int64_t i = 0; i < s->angles; i++)
        theta[i] = s->theta.data ? ((const double *)s->theta.data)[i] : arc * (double)i / (double)s->angles;
    if (!s->by_row)
        rows = part_of_range(rows, GREATER(rows.count - AXIS_ROWS, 0) / 2, AXIS_ROWS);
    rotation_axis axis = {0};
    lks_status status = add_up_sinograms(s, rows, sum);
    if (!status.code && (status = find_axis(sum, theta, s->angles, s->bins, &axis)).code)
        status = failure(status.code, "center=auto: %.480s", status.message);
    array_free(&room);
    TRY(status);
    binding_set_word(b, "center", "%.2f", axis.center);
    binding_note(b, "center=%.2f, found from %s", axis.center, axis.evidence);
    return success();
}

static bool wants_offset_size(const binding *b)
{
    return word_is(b, "weights", "offset") && binding_word(b, "center") && !binding_word(b, "size");
}

/* An offset scan sees a circle whose radius is the detector's long side. */
static void set_offset_size(binding *b, const scan *s)
{
    double center = strtod(binding_word(b, "center"), NULL), last = (double)(s->bins - 1);
    if (center >= 0 && center <= last)
        binding_set_word(b, "size", "%.0f", ceil(2 * fmax(center, last - center) + 1));
}

/* One sinogram gives one slice, and not a stack of one. */
static lks_status add_lone_sinogram(binding *b, array_source *source)
{
    array sinogram;
    int64_t got = 0;
    lks_status status =
        array_create(&sinogram, LKS_F32, LKS_SHAPE(source->shape.extent[1], source->shape.extent[2]));
    if (!status.code) {
        binding_add_array(b, "sinogram", sinogram);
        status = source->read(source, 1, sinogram.data, &got);
    }
    char *remark = status.code ? NULL : source->remark(source);
    if (remark)
        binding_note(b, "%s", remark);
    free(remark);
    source->close(source);
    return status;
}

/* `source` is left alone unless it is `wanted`. */
static lks_status use_scan(binding *b, scan *s, bool wanted, array_source *source)
{
    index_range rows = whole_range(s->rows);
    for (int i = 0; wanted && i < s->notes.count; i++)
        binding_note(b, "%s", s->notes.at[i]);
    if (binding_word(b, "rows"))
        TRY(parse_range("rows", binding_word(b, "rows"), s->rows, &rows));
    if (word_is(b, "center", "auto"))
        TRY(locate_axis(b, s, rows));
    if (wants_offset_size(b))
        set_offset_size(b, s);
    if (s->theta.data)
        binding_add_array(b, "theta", s->theta);
    s->theta = (array){0};
    for (size_t i = 0; i < COUNT_OF(own_words); i++)
        binding_drop_word(b, own_words[i]);
    return wanted ? sinograms_open(s, rows, true, source) : success();
}

static bool is_in_hdf5(const char *place)
{
    char *file = place ? hdf5_file_of(place) : NULL;
    bool found = file != NULL;
    free(file);
    return found;
}

static lks_status bind_plain(binding *b, const char *input, const char *columns)
{
    const char *path = binding_word(b, input);
    array_source source;
    if (!path)
        return success();
    TRY(source_open_columns(text_is(path, "-") ? "/dev/stdin" : path, columns, &source));
    binding_add_source(b, input, source);
    return success();
}

static lks_status open_inputs(binding *b)
{
    scan_words words = {binding_word(b, "sinogram"), binding_word(b, "projections"), binding_word(b, "flats"),
                        binding_word(b, "darks"),    binding_word(b, "keys"),        binding_word(b, "air"),
                        binding_word(b, "theta"),    binding_word(b, "arc")};
    if (words.theta && words.arc)
        return bad_input("give the angles by theta or by arc, not both");
    if (text_is(binding_case(b), "ct-project"))
        return word_is(b, "center", "auto") ? bad_input("center=auto needs a sinogram to look at")
                                            : bind_plain(b, "theta", ANGLE_HEADINGS);
    /* A plain sinogram is left to the general formats, and at most looked at here. */
    bool wanted = is_in_hdf5(words.sinogram);
    for (size_t i = 0; i < COUNT_OF(own_words); i++)
        wanted = wanted || binding_word(b, own_words[i]);
    double first = 0, last = 0;
    if (!wanted && !word_is(b, "center", "auto") && !(words.sinogram && wants_offset_size(b)) &&
        !is_in_hdf5(words.theta) && !is_angle_span(or_empty(words.theta), &first, &last)) {
        TRY(bind_plain(b, "sinogram", NULL));
        return bind_plain(b, "theta", ANGLE_HEADINGS);
    }
    if (!words.sinogram == !words.projections)
        return bad_input("give the scan by sinogram=FILE or by projections=FILE%s",
                         words.sinogram ? ", not both" : "");
    scan *s = NULL;
    array_source source = {0};
    TRY(scan_open(&words, &s));
    lks_status status = use_scan(b, s, wanted, &source);
    if (!source.read)
        scan_close(s);
    else if (s->projections.own.lone)
        status = add_lone_sinogram(b, &source);
    else
        binding_add_source(b, "sinogram", source);
    return status;
}

/* A stack that is at most 4 wide is still no colour image. */
static lks_status open_output(binding *b, const lks_problem *p, const output_request *output,
                              array_sink *sink)
{
    (void)b;
    (void)p;
    bool tiff = text_ends_with(output->path, ".tif") || text_ends_with(output->path, ".tiff");
    return tiff ? sink_open_planes(output->path, output->type, output->shape, output->open_ended, sink)
                : success();
}

static const file_adapter tomography = {"ct-*", open_inputs, open_output};
FILE_ADAPTER(tomography);
