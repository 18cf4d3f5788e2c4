/* Visibilities on the CPU: a channel to a thread, or a lone channel on OpenBLAS's threads. */
#include "common/options.h"
#include "common/radio/arguments.h"
#include "reference/blas/pool.h"
#include "reference/radio/covariance.h"

#include <omp.h>
#include <stdlib.h>

struct lks_correlate_cpu {
    lks_correlate_options options;
    int threads;
    covariance of_thread[];
};

lks_status lks_correlate_cpu_create(const lks_correlate_options *o, lks_correlate_cpu **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = NULL;
    TAKE_OPTIONS(lks_correlate_options, o);
    TRY(correlate_check_options(o));
    int threads = (int)LESSER(omp_get_max_threads(), o->channels);
    lks_correlate_cpu *plan = calloc(1, sizeof *plan + threads * sizeof(covariance));
    if (!plan)
        return out_of_memory("the correlator's plan");
    plan->options = *o;
    plan->threads = threads;
    lks_status status = success();
    for (int i = 0; i < threads && !status.code; i++)
        status = covariance_init(&plan->of_thread[i], o->antennas * o->polarisations, o->samples);
    if (status.code)
        lks_correlate_cpu_destroy(plan);
    else
        *result = plan;
    return status;
}

/* In tiles, since half of the matrix is read down its columns. */
static void write_matrix(const covariance *c, int32_t *out)
{
    enum { TILE = 8 };
    int64_t m = c->inputs;
    for (int64_t top = 0; top < m; top += TILE)
        for (int64_t j = 0; j < m; j++)
            for (int64_t i = top; i < LESSER(top + TILE, m); i++) {
                double complex v = covariance_at(c, i, j);
                out[2 * (i * m + j)] = (int32_t)creal(v);
                out[2 * (i * m + j) + 1] = (int32_t)cimag(v);
            }
}

lks_status lks_correlate_cpu_run(lks_correlate_cpu *plan, const uint8_t *voltages, int32_t *visibilities)
{
    if (!plan)
        return bad_input("plan is NULL");
    TRY(correlate_check_operands(voltages, visibilities));
    const lks_correlate_options *o = &plan->options;
    int64_t m = o->antennas * o->polarisations;
    blas_loop_begin(plan->threads);
#pragma omp parallel for num_threads(plan->threads) schedule(dynamic)
    for (int64_t f = 0; f < o->channels; f++) {
        covariance *c = &plan->of_thread[omp_get_thread_num()];
        covariance_compute(c, voltages + f * m, o->channels * m, o->samples);
        write_matrix(c, visibilities + 2 * f * m * m);
    }
    blas_loop_end(plan->threads);
    return success();
}

void lks_correlate_cpu_destroy(lks_correlate_cpu *plan)
{
    for (int i = 0; plan && i < plan->threads; i++)
        covariance_free(&plan->of_thread[i]);
    free(plan);
}
