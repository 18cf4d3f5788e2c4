#include "compare/cases/cases.h"

#include "common/radio/arguments.h"
#include "common/radio/frequencies.h"
#include "common/random.h"
#include "common/text.h"
#include "fixtures/radio/simulator.h"
#include "reference/radio/oracle.h"

#include <inttypes.h>
#include <stdlib.h>

/* With every default filled in, as the oracle wants. */
static lks_sky_image_options options_of(const lks_problem *p)
{
    int64_t band = lks_int(p, "band"), accumulate = lks_int(p, "accumulate");
    return (lks_sky_image_options){.size = sizeof(lks_sky_image_options),
                                   .samples = lks_int(p, "samples"),
                                   .band = band ? band : lks_int(p, "first_channel") + lks_int(p, "channels"),
                                   .antennas = lks_int(p, "antennas"),
                                   .polarisations = lks_int(p, "polarisations"),
                                   .image_size = lks_int(p, "size"),
                                   .resolution = lks_real(p, "resolution"),
                                   .f0 = lks_real(p, "f0"),
                                   .df = lks_real(p, "df"),
                                   .support = lks_int(p, "support"),
                                   .first_channel = lks_int(p, "first_channel"),
                                   .channels = lks_int(p, "channels"),
                                   .average = lks_int(p, "average"),
                                   .accumulate = accumulate ? accumulate : lks_int(p, "samples"),
                                   .remove_autos = (int32_t)lks_int(p, "autos"),
                                   .flatten = (int32_t)lks_int(p, "flatten")};
}

static bool has_taps(const lks_problem *p)
{
    return lks_int(p, "kernel") || lks_given(p, "taps");
}

static sky_problem problem_of(const lks_problem *p)
{
    return (sky_problem){options_of(p),
                         lks_data(p, "voltages"),
                         lks_data(p, "positions"),
                         lks_data(p, "gains"),
                         has_taps(p) ? lks_data(p, "taps") : NULL,
                         lks_given(p, "frequencies") ? lks_data(p, "frequencies") : NULL};
}

/* An LWA station, or where the grid is narrower than that, one that just overhangs it. The first antenna is
 * at the centre, and so always on the grid. */
static sky_geometry lay_out_station(const lks_problem *p, double *positions)
{
    lks_sky_image_options o = options_of(p);
    sky_geometry g = {0};
    sky_check_options(&o, &g);
    double span = sky_wavelength(&g, g.first_channel) / g.step;
    simulate_station(g.antennas, fmin(LWA_STATION_METRES, 1.1 * span), 1, positions);
    positions[0] = positions[1] = 0;
    return g;
}

/* Each draw moves the antennas by a fraction of a cell, which leaves the sky sharp. */
static void generate_positions(lks_problem *p, void *data, uint64_t seed)
{
    double *positions = data;
    sky_geometry g = lay_out_station(p, positions);
    for (int i = 0; i < 3 * g.antennas; i++)
        positions[i] += 0.2 * random_unit(seed, i) * sky_wavelength(&g, g.first_channel) / (g.size * g.step);
}

static void generate_voltages(lks_problem *p, void *data, uint64_t seed)
{
    double *positions = zeroed(3 * lks_int(p, "antennas"), sizeof *positions);
    sky_geometry g = lay_out_station(p, positions);
    double reach = fmin(1, g.size * g.step / 2);
    point_source sources[] = {{0.3 * reach, 0.45 * reach, 0.4},
                              {-0.5 * reach, 0.2 * reach, 0.3},
                              {0.1 * reach, -0.15 * reach, 0.2},
                              {-0.25 * reach, -0.55 * reach, 0.25}};
    simulation sky = {g.band,    g.antennas, g.polarisations,   g.f0, g.df,
                      positions, sources,    COUNT_OF(sources), seed};
    simulate_voltages(&sky, 0, g.samples, data);
    free(positions);
}

/* Scattered around 1 for generated voltages, and just 1 for the user's. */
static void generate_gains(lks_problem *p, void *data, uint64_t seed)
{
    lks_sky_image_options o = options_of(p);
    double scatter = lks_given(p, "voltages") ? 0 : 1;
    for (int64_t i = 0; i < 2 * o.band * o.antennas * o.polarisations; i++)
        ((float *)data)[i] = (float)((i % 2 == 0) + scatter * (random_unit(seed, i) - 0.5));
}

/* That of the method which needs less. */
static double operations(const sky_geometry *g)
{
    double pixels = (double)g->size * g->size, fft = 5 * pixels * log2(pixels), width = 2.0 * g->support - 1;
    double terms = (double)g->antennas * g->antennas * g->products, samples = (double)g->samples;
    double staged = samples * (g->polarisations * (fft + 4.0 * g->antennas * g->support * g->support) +
                               4 * g->products * pixels);
    double first =
        4 * samples * terms + (double)g->images * (2 * terms * width * width + g->products * fft / 2);
    return g->channels * fmin(staged, first);
}

/* The generators overwrite all that they are given; a range saves the trials that would only rescale it. */
static lks_buffer *add_generated(lks_problem *p, const char *name, lks_type type, lks_shape shape,
                                 lks_generator_fn *generator)
{
    lks_buffer *b = lks_input(p, name, type, shape);
    lks_set_range(b, 0, 1);
    lks_set_generator(b, generator);
    return b;
}

static void describe(lks_problem *p)
{
    lks_sky_image_options o = options_of(p);
    int64_t n = o.image_size, products = o.polarisations * o.polarisations, groups = o.channels / o.average;
    int64_t step = lks_int(p, "accumulate");
    add_generated(p, "voltages", LKS_U8, LKS_SHAPE(o.samples, o.band, o.antennas, o.polarisations),
                  generate_voltages);
    lks_set_constant(add_generated(p, "positions", LKS_F64, LKS_SHAPE(o.antennas, 3), generate_positions));
    lks_buffer *gains =
        add_generated(p, "gains", LKS_C64, LKS_SHAPE(o.band, o.antennas, o.polarisations), generate_gains);
    lks_set_optional(gains);
    lks_set_constant(gains);
    if (has_taps(p))
        lks_set_constant(
            add_generated(p, "taps", LKS_F32, LKS_SHAPE(o.band, o.antennas, 2, o.support), NULL));
    if (lks_given(p, "frequencies"))
        lks_set_constant(lks_input(p, "frequencies", LKS_F64, LKS_SHAPE(o.band)));
    lks_output(p, "image", LKS_F32,
               step ? LKS_SHAPE((o.samples + step - 1) / step, products, groups, n, n)
                    : LKS_SHAPE(products, groups, n, n));
    lks_allow_split(p, "samples", step ? step : 1);

    sky_geometry g;
    if (lks_forward(p, sky_check_options(&o, &g)))
        return;
    if (o.remove_autos && o.antennas == 1)
        lks_skip(p, "autos=remove leaves nothing of a single antenna");
    lks_set_work(p, operations(&g), 0);
    lks_set_oracle_cost(p, 8.0 * g.average * g.antennas * ((double)g.accumulate + 16 * g.support));
    if (o.df != 0) /* a channel is sampled at its own width */
        lks_set_rate(p, "real_time_factor", (double)o.samples / fabs(o.df));
}

static lks_status survey(const sky_problem *s, int64_t *off_grid)
{
    sky_geometry g;
    double middle[2];
    TRY(sky_check_options(&s->options, &g));
    g.frequencies = s->frequencies;
    return sky_survey(&g, &(sky_antennas){s->positions, s->gains, s->taps}, middle, off_grid);
}

/* As when positions are in degrees or kilometres, or frequencies in megahertz. */
static bool fits_in_one_cell(const sky_problem *s)
{
    sky_geometry g;
    sky_check_options(&s->options, &g);
    g.frequencies = s->frequencies;
    double cell = sky_wavelength(&g, g.first_channel) / (g.size * g.step);
    for (int a = 1; a < g.antennas; a++)
        if (hypot(s->positions[3 * a] - s->positions[0], s->positions[3 * a + 1] - s->positions[1]) >
            cell / 2)
            return false;
    return g.antennas > 1;
}

static int inspect(lks_problem *p)
{
    sky_problem s = problem_of(p);
    int64_t off_grid = 0, left = s.options.samples % s.options.accumulate;
    int status = lks_forward(p, survey(&s, &off_grid));
    if (!status && off_grid)
        lks_note(p,
                 "%" PRId64 " of %" PRId64
                 " antennas are off the grid, wholly or in part; a finer resolution widens it",
                 off_grid, s.options.antennas);
    if (!status && fits_in_one_cell(&s))
        lks_note(p, "the whole array is no wider than one cell of the grid, so the image shows no sky; "
                    "positions are in metres, and frequencies in Hz");
    if (!status && left)
        lks_note(p, "the last image has only %" PRId64 " sample%s", left, plural(left));
    return status;
}

static int oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index, double *value)
{
    (void)output;
    sky_problem s = problem_of(p);
    return lks_forward(p, sky_image_oracle(&s, count, index, value));
}

static int error_model(lks_problem *p, const char *output, double *bound)
{
    (void)output;
    sky_problem s = problem_of(p);
    return lks_forward(p, sky_image_error_bound(&s, lks_declared_roundoff(p), bound));
}

static int cpu_setup(lks_problem *p)
{
    lks_sky_image_options o = options_of(p);
    lks_sky_image_cpu *plan = NULL;
    int status = lks_forward(p, lks_sky_image_cpu_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cpu_run(lks_problem *p)
{
    sky_problem s = problem_of(p);
    sky_cpu_use_frequencies(lks_state(p), s.frequencies);
    return lks_forward(p, lks_sky_image_cpu_run(lks_state(p), s.voltages, s.positions, s.gains, s.taps,
                                                lks_data(p, "image")));
}

static int cpu_teardown(lks_problem *p)
{
    lks_sky_image_cpu_destroy(lks_state(p));
    return 0;
}

static int cuda_setup(lks_problem *p)
{
    lks_sky_image_options o = options_of(p);
    lks_sky_image_cuda *plan = NULL;
    o.method = *(const lks_sky_image_method *)lks_user(p);
    int status = lks_forward(p, lks_sky_image_cuda_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cuda_run(lks_problem *p)
{
    sky_problem s = problem_of(p);
    sky_cuda_use_frequencies(lks_state(p), s.frequencies);
    return lks_forward(p, lks_sky_image_cuda_run(lks_state(p), s.voltages, s.positions, s.gains, s.taps,
                                                 lks_data(p, "image"), lks_stream(p)));
}

static int cuda_teardown(lks_problem *p)
{
    lks_sky_image_cuda_destroy(lks_state(p));
    return 0;
}

static lks_variant *add_cuda_variant(lks_case *c, const char *name, lks_sky_image_method *method)
{
    lks_variant *v = lks_add_variant(c, name, LKS_CUDA, cuda_run);
    lks_set_setup(v, cuda_setup, cuda_teardown);
    lks_set_user(v, method);
    return v;
}

static void add_parameters(lks_case *c)
{
    static const struct {
        const char *name;
        int64_t most, usual;
    } sizes[] = {{"samples", 4096, 1000}, {"channels", 64, 4}, {"antennas", 288, 64}, {"size", 160, 64}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        lks_add_size(c, sizes[i].name, 1, sizes[i].most);
        lks_set_default(c, sizes[i].name, sizes[i].usual);
    }
    lks_add_int(c, "polarisations", 1, 2);
    lks_set_default(c, "polarisations", 2);
    lks_add_real(c, "resolution", "1.8,1.056,7");
    lks_add_real(c, "f0", "74e6,38e6");
    lks_add_real(c, "df", "25000,1e5");
    lks_add_int(c, "support", 1, 255);
    lks_add_choice(c, "kernel", "prolate,taps");
    lks_add_choice(c, "autos", "keep,remove");
    lks_add_choice(c, "flatten", "no,yes");
    lks_add_int(c, "band", 0, INT32_MAX); /* 0: up to the last channel that is imaged */
    lks_add_int(c, "first_channel", 0, INT32_MAX);
    lks_add_int(c, "average", 1, INT32_MAX);
    lks_add_int(c, "accumulate", 0, (int64_t)1 << 52);
}

BUILT_IN(registry)
{
    lks_case *c = lks_add_case(registry, "sky-image", describe, cpu_run);
    add_parameters(c);
    lks_promise_alignment(c, 1);
    lks_set_inspector(c, inspect);
    lks_set_oracle(c, oracle);
    lks_set_error_model(c, error_model);
    lks_add_check(c,
                  "samples=5 antennas=9 size=8 band=9 first_channel=2 channels=6 average=3 accumulate=0,2");
    lks_add_check(c, "samples=8 antennas=20 size=16 channels=1 support=5,7,9 autos=remove flatten=yes");
    lks_add_sweep(c, "samples=1,4,16,64,256 channels=2");
    lks_add_sweep(c, "antennas=16..128 samples=64 channels=2");
    lks_add_sweep(c, "channels=1..8 samples=64");
    lks_add_sweep(c, "size=32..128 samples=64 channels=2");

    static lks_sky_image_method staged = LKS_SKY_IMAGE_STAGED, first = LKS_SKY_IMAGE_CORRELATE_FIRST,
                                best = LKS_SKY_IMAGE_BEST;
    lks_set_setup(lks_reference(c), cpu_setup, cpu_teardown);
    add_cuda_variant(c, "staged", &staged);
    add_cuda_variant(c, "correlate-first", &first);
    lks_add_flags(add_cuda_variant(c, "tuned", &best), LKS_PREFERRED);
}
