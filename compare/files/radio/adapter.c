/* The radio cases' files: LWA captures, station files, a list of sources to simulate, FITS, and pictures. */
#include "compare/files/adapter.h"

#include "common/text.h"
#include "compare/files/radio/calibration.h"
#include "compare/files/radio/sky_files.h"
#include "compare/files/radio/words.h"
#include "fixtures/radio/simulator.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What the inputs say about the image. */
typedef struct {
    sky_header header;
    bool has_frequency_list;
    double frequencies[]; /* [band] */
} sky_facts;

static lks_status open_correlator_inputs(binding *b)
{
    observation o = {0};
    return binding_word(b, "voltages") ? observation_close(b, &o, observation_open(b, &o)) : success();
}

static void keep_facts(binding *b, const calibration *c, const observation *o)
{
    size_t bytes = o->has_frequency_list ? o->band * sizeof(double) : 0;
    sky_facts *facts = zeroed(1, sizeof *facts + bytes);
    *facts = (sky_facts){{.start = o->facts.start,
                          .site = c->station.site,
                          .y_alone = o->first_dipole,
                          .live = o->voltages.live},
                         o->has_frequency_list};
    if (bytes)
        memcpy(facts->frequencies, o->frequencies, bytes);
    binding_set_state(b, facts);
}

static lks_status open_sky(binding *b, calibration *c, observation *o, array *positions)
{
    const char *path = binding_word(b, "positions");
    if (path && is_station_file(path))
        TRY(calibration_open(b, c, positions));
    else if (binding_word(b, "calibrate"))
        return bad_input("calibrate needs positions to be a station file");
    else if (path)
        TRY(load_triples(b, "positions", "metres east, north and up", positions));
    if (!binding_word(b, "sources") && !binding_word(b, "voltages"))
        return success();
    TRY(binding_word(b, "sources") ? observation_simulate(b, positions, o) : observation_open(b, o));
    if (positions->data && positions->shape.extent[0] != o->antennas)
        return bad_input("positions has %" PRId64 " antennas, but voltages has %" PRId64,
                         positions->shape.extent[0], o->antennas);
    TRY(observation_set_band(b, c->dipoles, o));
    keep_facts(b, c, o);
    return calibration_apply(b, c, o, positions);
}

static lks_status open_imager_inputs(binding *b)
{
    calibration c = {0};
    observation o = {0};
    array positions = {0};
    lks_status status = observation_close(b, &o, open_sky(b, &c, &o, &positions));
    calibration_close(&c);
    if (positions.data)
        binding_add_array(b, "positions", positions);
    return status;
}

static lks_status open_image(binding *b, const lks_problem *p, const output_request *output, array_sink *sink)
{
    const sky_facts *facts = binding_state(b);
    sky_header header = facts->header;
    double f0 = lks_real(p, "f0"), df = lks_real(p, "df");
    int64_t first = lks_int(p, "first_channel"), average = lks_int(p, "average");
    int64_t channels = lks_int(p, "channels");
    double *frequencies = zeroed(channels / average, sizeof *frequencies);
    for (int64_t f = first; f < first + channels; f++)
        frequencies[(f - first) / average] +=
            facts->has_frequency_list ? facts->frequencies[f] : fma((double)f, df, f0);
    for (int64_t i = 0; i < channels / average; i++)
        frequencies[i] /= (double)average;
    header.frequencies = frequencies;
    header.bandwidth = (double)average * df;
    header.resolution = lks_real(p, "resolution");
    header.interval = lks_real(p, "accumulate") / (df != 0 ? fabs(df) : LWA_CHANNEL_HZ);
    lks_status status = header.live
                            ? live_images_open(b, output, &header, sink)
                            : sky_file_open(output->path, output->shape, output->open_ended, &header, sink);
    free(frequencies);
    return status;
}

static const file_adapter correlator = {"correlate", open_correlator_inputs, NULL};
static const file_adapter imager = {"sky-image", open_imager_inputs, open_image};
FILE_ADAPTER(correlator);
FILE_ADAPTER(imager);
