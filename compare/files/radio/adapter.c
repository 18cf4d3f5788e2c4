/* The radio cases' files: LWA captures, station files, a list of sources to simulate, FITS, and pictures. */
#include "compare/files/adapter.h"

#include "common/text.h"
#include "compare/files/files.h"
#include "compare/files/radio/capture.h"
#include "compare/files/radio/simulated_capture.h"
#include "compare/files/radio/sky_files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A word that the adapter itself needs, and so can't be a list. `value` arrives holding the default. */
static lks_status read_word(const binding *b, const char *name, double least, double *value)
{
    const char *text = binding_word(b, name);
    char *end = NULL;
    *value = text ? strtod(text, &end) : *value;
    if (text && (end == text || *end || !(*value >= least && *value <= 0x1p52)))
        return bad_input("with these files, %s must be one number, of at least %g, and not '%.100s'", name,
                         least, text);
    return success();
}

static void suggest(binding *b, const char *name, double value)
{
    if (!binding_word(b, name))
        binding_set_word(b, name, "%.17g", value);
}

static lks_status open_voltages(binding *b, lks_shape *shape, capture_facts *facts)
{
    const char *path = binding_word(b, "voltages");
    array_source source;
    TRY(voltages_open(text_is(path, "-") ? "/dev/stdin" : path, &source, facts));
    binding_add_source(b, "voltages", source);
    *shape = source.shape;
    if (source.type != LKS_U8 || shape->rank != 4 || shape->extent[3] > 2)
        return bad_input(
            "voltages is %s %s; it must be u8 [samples][channels][antennas][1 or 2 polarisations]",
            dtype_of(source.type)->name, shape_as_text(shape).text);
    return success();
}

static lks_status open_correlator_inputs(binding *b)
{
    lks_shape shape;
    capture_facts facts;
    return binding_word(b, "voltages") ? open_voltages(b, &shape, &facts) : success();
}

/* In memory, in the type that the case takes. */
static lks_status load_as(binding *b, const char *name, lks_type type, array *a)
{
    const char *path = binding_word(b, name);
    array_source source;
    array given = {0};
    TRY(source_open(text_is(path, "-") ? "/dev/stdin" : path, &source));
    TRY(source_load(&source, &given));
    if (!dtype_holds(type, given.type))
        binding_note(b, "%s is narrowed from %s to %s", name, dtype_of(given.type)->name,
                     dtype_of(type)->name);
    lks_status status = array_convert(&given, type, a);
    array_free(&given);
    return status.code ? failure(status.code, "%s: %.400s", name, status.message) : status;
}

static lks_status load_triples(binding *b, const char *name, const char *columns, array *a)
{
    TRY(load_as(b, name, LKS_F64, a));
    if (a->shape.rank > 2 || a->shape.extent[a->shape.rank - 1] != 3)
        return bad_input("%s is %s; it must have three columns: %s", name, shape_as_text(&a->shape).text,
                         columns);
    a->shape = LKS_SHAPE(array_scalars(a) / 3, 3);
    return success();
}

/* Voltages from `sources`, for the given positions or else for a station of its own. */
static lks_status simulate(binding *b, array *positions, lks_shape *shape, capture_facts *facts)
{
    double samples = 1000, first = 0, channels = 4, antennas = 256, polarisations = 2;
    *facts = (capture_facts){.f0 = 74e6, .df = LWA_CHANNEL_HZ};
    if (binding_word(b, "voltages"))
        return bad_input("sources simulates voltages, so give only one of the two");
    TRY(read_word(b, "samples", 1, &samples));
    TRY(read_word(b, "first_channel", 0, &first));
    TRY(read_word(b, "channels", 1, &channels));
    double band = first + channels;
    TRY(read_word(b, "band", 1, &band));
    TRY(read_word(b, "antennas", 1, &antennas));
    TRY(read_word(b, "polarisations", 1, &polarisations));
    TRY(read_word(b, "f0", 1, &facts->f0));
    TRY(read_word(b, "df", -0x1p52, &facts->df));
    if (!positions->data) {
        TRY(array_create(positions, LKS_F64, LKS_SHAPE((int64_t)antennas, 3)));
        simulate_station(positions->shape.extent[0], LWA_STATION_METRES, 1, positions->data);
    }
    *shape = LKS_SHAPE((int64_t)samples, (int64_t)band, positions->shape.extent[0], (int64_t)polarisations);
    array sources = {0};
    array_source voltages;
    lks_status status = load_triples(b, "sources", "l, m and power", &sources);
    if (!status.code)
        status = simulated_capture_open(*shape, facts, positions, &sources, &voltages);
    array_free(&sources);
    TRY(status);
    binding_add_source(b, "voltages", voltages);
    binding_drop_word(b, "sources");
    return success();
}

/* The gains, given or all 1, with zeros for the outriggers. */
static lks_status mute_outriggers(binding *b, const lks_shape *voltages, const bool *outrigger)
{
    lks_shape shape = LKS_SHAPE(voltages->extent[1], voltages->extent[2], voltages->extent[3]);
    bool given = binding_word(b, "gains");
    array gains = {0};
    lks_status status = given ? load_as(b, "gains", LKS_C64, &gains) : array_create(&gains, LKS_C64, shape);
    binding_add_array(b, "gains", gains);
    TRY(status);
    /* Gains of another size are refused later, with the other shapes that disagree. */
    for (int64_t i = 0; array_scalars(&gains) == 2 * shape_elements(&shape) && i < array_scalars(&gains);
         i++) {
        float *part = (float *)gains.data + i;
        *part = outrigger[i / 2 / shape.extent[2] % shape.extent[1]] ? 0
                : given                                              ? *part
                                                                     : (float)(i % 2 == 0);
    }
    return success();
}

static lks_status leave_out_outriggers(binding *b, const lks_shape *voltages, const array *positions)
{
    int64_t stands = positions->shape.extent[0], count = 0;
    bool *outrigger = zeroed(stands, sizeof *outrigger);
    char *names = NULL;
    find_outriggers(positions->data, stands, outrigger);
    for (int64_t i = 0; i < stands; i++)
        if (outrigger[i] && ++count <= 20)
            text_join(&names, ", ", "%" PRId64, i + 1);
    if (count)
        binding_note(b, "zero gain for %" PRId64 " outrigger%s, far from the rest: stand %s%s", count,
                     plural(count), names, count > 20 ? " and more" : "");
    lks_status status = count ? mute_outriggers(b, voltages, outrigger) : success();
    free(names);
    free(outrigger);
    return status;
}

/* The file's channels are the band, and unless `channels` says otherwise, the rest of it is imaged. */
static lks_status set_band(binding *b, int64_t band, const capture_facts *facts)
{
    double first = 0;
    TRY(read_word(b, "first_channel", 0, &first));
    suggest(b, "band", (double)band);
    suggest(b, "channels", fmax((double)band - first, 1));
    if (facts->df != 0) {
        suggest(b, "f0", facts->f0);
        suggest(b, "df", facts->df);
    } else if (!binding_word(b, "f0")) {
        binding_note(b, "a .npy file does not say its frequency, so f0 is the default; give f0=HZ");
    }
    return success();
}

static lks_status open_sky(binding *b, array *positions, sky_header *header)
{
    const char *path = binding_word(b, "positions");
    bool from_station = path && is_station_file(path);
    lks_shape shape = {0};
    capture_facts facts = {0};
    if (path)
        TRY(from_station ? station_read(path, positions, &header->site)
                         : load_triples(b, "positions", "metres east, north and up", positions));
    if (!binding_word(b, "sources") && !binding_word(b, "voltages"))
        return success();
    TRY(binding_word(b, "sources") ? simulate(b, positions, &shape, &facts)
                                   : open_voltages(b, &shape, &facts));
    header->start = facts.start;
    if (path && positions->shape.extent[0] != shape.extent[2])
        return bad_input("positions has %" PRId64 " antennas, but voltages has %" PRId64,
                         positions->shape.extent[0], shape.extent[2]);
    TRY(set_band(b, shape.extent[1], &facts));
    return from_station ? leave_out_outriggers(b, &shape, positions) : success();
}

static lks_status open_imager_inputs(binding *b)
{
    array positions = {0};
    binding_set_state(b, zeroed(1, sizeof(sky_header)));
    lks_status status = open_sky(b, &positions, binding_state(b));
    if (positions.data)
        binding_add_array(b, "positions", positions);
    return status;
}

static lks_status open_image(binding *b, const lks_problem *p, const output_request *output, array_sink *sink)
{
    if (text_ends_with(output->path, ".png"))
        return sky_picture_open(output->path, output->shape, sink);
    if (!text_ends_with(output->path, ".fits") && !text_ends_with(output->path, ".fit"))
        return success();
    if (!sky_fits_open)
        return failure(LKS_ERROR_UNAVAILABLE, "FITS is off: this Lockstep was built without CFITSIO");
    sky_header *header = binding_state(b);
    double df = lks_real(p, "df"), average = lks_real(p, "average");
    header->resolution = lks_real(p, "resolution");
    header->frequency = lks_real(p, "f0") + (lks_real(p, "first_channel") + (average - 1) / 2) * df;
    header->bandwidth = average * df;
    header->interval = lks_real(p, "accumulate") / (df != 0 ? fabs(df) : LWA_CHANNEL_HZ);
    return sky_fits_open(output->path, output->shape, header, sink);
}

static const file_adapter correlator = {"correlate", open_correlator_inputs, NULL};
static const file_adapter imager = {"sky-image", open_imager_inputs, open_image};
FILE_ADAPTER(correlator);
FILE_ADAPTER(imager);
