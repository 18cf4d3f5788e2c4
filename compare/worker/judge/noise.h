/* Measuring a tolerance, by running the reference on slightly moved inputs.
 *
 * Each function raises each[b][i], the allowance of scalar i of output b, for every output whose each[b] is
 * not NULL. The inputs are left as they were. */
#ifndef COMPARE_WORKER_JUDGE_NOISE_H
#define COMPARE_WORKER_JUDGE_NOISE_H

#include "compare/worker/device/variant_buffers.h"

typedef struct {
    variant_buffers *reference;
    const array_set *inputs, *expected;
    uint64_t seed;
    double roundoff;       /* of the arithmetic */
    double input_roundoff; /* of a narrower format that the variant declares, or 0 */
    double *each[MAX_BUFFERS];
} noise_probe;

bool has_real_inputs(const lks_problem *p);
/* For real outputs: the reference's own rounding noise. Each round moves along another line. */
lks_status measure_noise(const noise_probe *probe, int round);
/* For real outputs: what a sum in another order, or in less precision than the reference's, may add. */
lks_status measure_accumulation(const noise_probe *probe);
/* For integer outputs: how far a rounding-sized change of the inputs moves them. Each round tries another. */
lks_status measure_flips(const noise_probe *probe, int round);

#endif
