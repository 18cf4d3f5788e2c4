#include "compare/cases/cases.h"

#include "common/radio/arguments.h"
#include "fixtures/radio/simulator.h"
#include "reference/radio/oracle.h"

static lks_correlate_options options_of(const lks_problem *p)
{
    return (lks_correlate_options){.size = sizeof(lks_correlate_options),
                                   .samples = lks_int(p, "samples"),
                                   .channels = lks_int(p, "channels"),
                                   .antennas = lks_int(p, "antennas"),
                                   .polarisations = lks_int(p, "polarisations")};
}

static void describe(lks_problem *p)
{
    lks_correlate_options o = options_of(p);
    int64_t m = o.antennas * o.polarisations;
    lks_input(p, "voltages", LKS_U8, LKS_SHAPE(o.samples, o.channels, o.antennas, o.polarisations));
    lks_set_tolerance(lks_output(p, "visibilities", LKS_I32, LKS_SHAPE(o.channels, m, m, 2)), 0, 0);
    /* Half of the matrix, at 8 operations a complex term. */
    lks_set_work(p, 4.0 * (double)o.samples * (double)o.channels * (double)m * (double)m, 0);
    lks_set_rate(p, "real_time_factor", (double)o.samples / LWA_CHANNEL_HZ);
    lks_allow_split(p, "samples", 1);
    lks_forward(p, correlate_check_options(&o));
}

static int oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index, double *value)
{
    (void)output;
    lks_correlate_options o = options_of(p);
    const uint8_t *voltages = lks_data(p, "voltages");
#pragma omp parallel for if (count * o.samples > 65536)
    for (int64_t i = 0; i < count; i++)
        value[i] = correlate_oracle(&o, voltages, index[i]);
    return 0;
}

static int cpu_setup(lks_problem *p)
{
    lks_correlate_options o = options_of(p);
    lks_correlate_cpu *plan = NULL;
    int status = lks_forward(p, lks_correlate_cpu_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cpu_run(lks_problem *p)
{
    return lks_forward(
        p, lks_correlate_cpu_run(lks_state(p), lks_data(p, "voltages"), lks_data(p, "visibilities")));
}

static int cpu_teardown(lks_problem *p)
{
    lks_correlate_cpu_destroy(lks_state(p));
    return 0;
}

static int cuda_setup(lks_problem *p)
{
    lks_correlate_options o = options_of(p);
    lks_correlate_cuda *plan = NULL;
    int status = lks_forward(p, lks_correlate_cuda_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cuda_run(lks_problem *p)
{
    return lks_forward(p, lks_correlate_cuda_run(lks_state(p), lks_data(p, "voltages"),
                                                 lks_data(p, "visibilities"), lks_stream(p)));
}

static int cuda_teardown(lks_problem *p)
{
    lks_correlate_cuda_destroy(lks_state(p));
    return 0;
}

BUILT_IN(registry)
{
    lks_case *c = lks_add_case(registry, "correlate", describe, cpu_run);
    lks_add_size(c, "samples", 1, 100000);
    lks_set_default(c, "samples", 1000);
    lks_add_size(c, "channels", 1, 256);
    lks_set_default(c, "channels", 4);
    lks_add_size(c, "antennas", 1, 352);
    lks_set_default(c, "antennas", 64);
    lks_add_int(c, "polarisations", 1, 2);
    lks_set_default(c, "polarisations", 2);
    lks_promise_alignment(c, 1);
    lks_set_oracle(c, oracle);
    lks_add_check(c, "samples=1000 channels=2 antennas=64,72 polarisations=2");
    lks_add_sweep(c, "antennas=16..128");
    lks_add_sweep(c, "channels=1..8");
    lks_add_sweep(c, "samples=128..2048");

    lks_set_setup(lks_reference(c), cpu_setup, cpu_teardown);
    lks_variant *v = lks_add_variant(c, "tuned", LKS_CUDA, cuda_run);
    lks_set_setup(v, cuda_setup, cuda_teardown);
    lks_add_flags(v, LKS_PREFERRED);
}
