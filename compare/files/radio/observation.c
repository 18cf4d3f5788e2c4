#include "compare/files/radio/observation.h"

#include "common/text.h"
#include "compare/files/codec.h"
#include "compare/files/radio/receiver.h"
#include "compare/files/radio/selection.h"
#include "compare/files/radio/simulated_capture.h"
#include "compare/files/radio/udp.h"
#include "compare/files/radio/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char udp_scheme[] = "udp://";
static const double usual_f0 = 74e6; /* the case's default */

static lks_status open_live(binding *b, const char *address, double seconds, observation *o)
{
    int descriptor = -1, port = 0;
    frame_feed *feed = NULL;
    TRY(udp_listen(address, &descriptor, &port));
    TRY(receiver_open(descriptor, seconds, &feed));
    lks_status status = binding_listen(b);
    if (status.code) {
        feed->close(feed);
        return status;
    }
    binding_note(b, "listening on %.*s:%d; Ctrl-C ends the run and keeps its result",
                 (int)(strrchr(address, ':') - address), address, port);
    feed->next_batch(feed);
    TRY(capture_open(feed, &o->voltages, &o->facts));
    if (o->facts.start == 0) {
        o->facts.start = (double)time(NULL);
        binding_note(b, "the packets do not count their time from 1970, so the date is this machine's");
    }
    return success();
}

/* Neither the voltages nor their frequencies are quite what the user might suppose. */
static void note_oddities(binding *b, const observation *o)
{
    enum { MOST_LISTED = 6 };
    const capture_layout *layout = &o->facts.layout;
    char *list = NULL;
    int runs = 0;
    for (int first = 0, last = 0; last < recorded_channels(layout); last++) {
        if (last + 1 < o->band && station_channel(layout, last + 1) == station_channel(layout, last) + 1)
            continue;
        if (++runs <= MOST_LISTED)
            text_join(&list, ", ", "%d to %d from %.4f MHz", first, last,
                      station_channel(layout, first) * o->facts.df / 1e6);
        first = last + 1;
    }
    if (runs > 1)
        binding_note(b, "the capture's channels come in %d runs, which are put side by side: %s%s", runs,
                     list, runs > MOST_LISTED ? " and more" : "");
    free(list);
    if (layout->sample_ticks != layout->format.sample_ticks)
        binding_note(b, "the frames' ID gives channels of %.8g Hz, but their time tags step as for %.8g Hz",
                     o->facts.df, LWA_CLOCK_HZ / (double)layout->sample_ticks);
}

/* Until a station file says otherwise, the inputs stay in their order. */
static lks_status choose_inputs(binding *b, observation *o)
{
    const lks_shape *shape = &o->voltages.shape;
    if (o->voltages.type != LKS_U8 || shape->rank != 4 || shape->extent[3] > 2)
        return bad_input(
            "voltages is %s %s; it must be u8 [samples][channels][antennas][1 or 2 polarisations]",
            dtype_of(o->voltages.type)->name, shape_as_text(shape).text);
    bool y = false, chosen = binding_word(b, "dipole");
    const char *wanted = binding_word(b, "polarisations");
    int recorded = (int)shape->extent[3];
    if (chosen && wanted && !text_is(wanted, "1"))
        return bad_input("dipole chooses one polarisation, but polarisations is %.100s", wanted);
    TRY(take_choice(b, "dipole", "x", "y", &y));
    o->band = shape->extent[1];
    o->antennas = shape->extent[2];
    o->polarisations = chosen || (wanted && text_is(wanted, "1")) ? 1 : recorded;
    o->first_dipole = y;
    o->inputs = zeroed(o->antennas * o->polarisations, sizeof *o->inputs);
    for (int64_t i = 0; i < o->antennas * o->polarisations; i++)
        o->inputs[i] = (int)(o->polarisations == recorded ? i : 2 * i + y);
    return success();
}

lks_status observation_open(binding *b, observation *o)
{
    double seconds = INFINITY;
    bool timed = binding_word(b, "duration");
    TRY(read_word(b, "duration", 0, &seconds));
    binding_drop_word(b, "duration");
    const char *path = binding_word(b, "voltages");
    if (strncmp(path, udp_scheme, strlen(udp_scheme)) == 0)
        TRY(about_file(path, open_live(b, path + strlen(udp_scheme), seconds, o)));
    else if (timed)
        return bad_input("duration is how long to listen to voltages=udp://ADDRESS:PORT, and not to a file");
    else
        TRY(voltages_open(text_is(path, "-") ? "/dev/stdin" : path, &o->voltages, &o->facts));
    TRY(choose_inputs(b, o));
    note_oddities(b, o);
    return success();
}

lks_status observation_simulate(binding *b, array *positions, observation *o)
{
    double samples = 1000, first = 0, channels = 4, antennas = 256, polarisations = 2;
    o->facts = (capture_facts){.f0 = usual_f0, .df = LWA_CHANNEL_HZ};
    if (binding_word(b, "voltages"))
        return bad_input("sources simulates voltages, so give only one of the two");
    if (binding_word(b, "frequencies"))
        return bad_input("sources simulates channels at f0 + f df, and takes no frequencies");
    TRY(read_word(b, "samples", 1, &samples));
    TRY(read_word(b, "first_channel", 0, &first));
    TRY(read_word(b, "channels", 1, &channels));
    double band = first + channels;
    TRY(read_word(b, "band", 1, &band));
    TRY(read_word(b, "antennas", 1, &antennas));
    TRY(read_word(b, "polarisations", 1, &polarisations));
    TRY(read_word(b, "f0", 1, &o->facts.f0));
    TRY(read_word(b, "df", -0x1p52, &o->facts.df));
    if (!positions->data) {
        TRY(array_create(positions, LKS_F64, LKS_SHAPE((int64_t)antennas, 3)));
        simulate_station(positions->shape.extent[0], LWA_STATION_METRES, 1, positions->data);
    }
    lks_shape shape =
        LKS_SHAPE((int64_t)samples, (int64_t)band, positions->shape.extent[0], (int64_t)polarisations);
    array sources = {0};
    lks_status status = load_triples(b, "sources", "l, m and power", &sources);
    if (!status.code)
        status = simulated_capture_open(shape, &o->facts, positions, &sources, &o->voltages);
    array_free(&sources);
    TRY(status);
    binding_drop_word(b, "sources");
    return choose_inputs(b, o);
}

static lks_status load_frequencies(binding *b, observation *o)
{
    array given = {0};
    TRY(load_as(b, "frequencies", LKS_F64, &given));
    binding_add_array(b, "frequencies", given);
    if (array_scalars(&given) != o->band)
        return bad_input("frequencies has %" PRId64 " values, but voltages has %" PRId64 " channels",
                         array_scalars(&given), o->band);
    o->frequencies = memcpy(zeroed(o->band, sizeof(double)), given.data, array_bytes(&given));
    o->has_frequency_list = true;
    return success();
}

/* The user's f0 and df count too: f0 is the first recorded channel. */
static lks_status work_out_frequencies(binding *b, observation *o)
{
    const capture_layout *layout = &o->facts.layout;
    double f0 = usual_f0, df = LWA_CHANNEL_HZ;
    TRY(read_word(b, "f0", 1, &f0));
    TRY(read_word(b, "df", -0x1p52, &df));
    o->frequencies = zeroed(o->band, sizeof *o->frequencies);
    for (int f = 0; f < o->band; f++)
        o->frequencies[f] =
            fma(layout->blocks ? station_channel(layout, f) - station_channel(layout, 0) : f, df, f0);
    if (!o->has_frequency_list)
        return success();
    array list;
    TRY(array_create(&list, LKS_F64, LKS_SHAPE(o->band)));
    memcpy(list.data, o->frequencies, array_bytes(&list));
    binding_add_array(b, "frequencies", list);
    return success();
}

/* The file's channels are the band, and unless `channels` says otherwise, the rest of it is imaged. */
lks_status observation_set_band(binding *b, bool needs_frequencies, observation *o)
{
    const capture_layout *layout = &o->facts.layout;
    bool listed = binding_word(b, "frequencies"), has_f0 = listed || binding_word(b, "f0");
    double first = 0;
    TRY(read_word(b, "first_channel", 0, &first));
    suggest(b, "band", (double)o->band);
    suggest(b, "channels", fmax((double)o->band - first, 1));
    if (layout->blocks && !has_f0 && binding_word(b, "df"))
        binding_note(b, "df does not move f0, which stays at %.10g Hz for the station's channel %d",
                     o->facts.f0, station_channel(layout, 0));
    if (o->facts.df != 0) {
        suggest(b, "f0", o->facts.f0);
        suggest(b, "df", o->facts.df);
    } else if (!has_f0) {
        binding_note(b, "a .npy file does not say its frequency, so f0 is the default; give f0=HZ");
    }
    if (listed)
        return load_frequencies(b, o);
    for (int block = 1; block < layout->blocks; block++)
        o->has_frequency_list |=
            layout->first_channel_of[block] - layout->first_channel_of[block - 1] != layout->format.channels;
    return o->has_frequency_list || needs_frequencies ? work_out_frequencies(b, o) : success();
}

lks_status observation_close(binding *b, observation *o, lks_status status)
{
    if (o->voltages.read && !status.code)
        select_inputs(&o->voltages, o->inputs, o->polarisations);
    if (o->voltages.read)
        binding_add_source(b, "voltages", o->voltages);
    free(o->inputs);
    free(o->frequencies);
    return status;
}
