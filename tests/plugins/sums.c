/* Row sums in several orders. Three of them take turns as the reference; every order must pass against each,
 * and a dropped term must not. */
#include "../faults/port.h"

KERNEL(sequential)
{
    float sum = 0;
    for (int64_t j = 0; j < w.n; j++)
        sum += w.x[i * w.n + j];
    w.y[i] = sum;
}

/* Bottom up: level b holds the sum of 2^b terms whenever bit b of the count is set. */
KERNEL(pairwise)
{
    float levels[40] = {0}, sum = 0;
    for (int64_t j = 0; j < w.n; j++) {
        float carried = w.x[i * w.n + j];
        int level = 0;
        for (; j >> level & 1; level++)
            carried += levels[level];
        levels[level] = carried;
    }
    for (int level = 0; w.n >> level; level++)
        sum += w.n >> level & 1 ? levels[level] : 0;
    w.y[i] = sum;
}

KERNEL(in_double)
{
    double sum = 0;
    for (int64_t j = 0; j < w.n; j++)
        sum += w.x[i * w.n + j];
    w.y[i] = (float)sum;
}

CALLBACK(sequential, LOOP, matrix_work, w.rows)
CALLBACK(pairwise, LOOP, matrix_work, w.rows)
CALLBACK(in_double, LOOP, matrix_work, w.rows)

PORT(right_forwards, matrix_work, w.rows)
{
    sequential(i, w);
}

PORT(right_pairwise, matrix_work, w.rows)
{
    pairwise(i, w);
}

PORT(right_double, matrix_work, w.rows)
{
    in_double(i, w);
}

PORT(right_backwards, matrix_work, w.rows)
{
    float sum = 0;
    for (int64_t j = w.n - 1; j >= 0; j--)
        sum += w.x[i * w.n + j];
    w.y[i] = sum;
}

PORT(right_lanes, matrix_work, w.rows)
{
    float lanes[8] = {0};
    for (int64_t j = 0; j < w.n; j++)
        lanes[j % 8] += w.x[i * w.n + j];
    w.y[i] =
        ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

PORT(right_compensated, matrix_work, w.rows)
{
    float sum = 0, lost = 0;
    for (int64_t j = 0; j < w.n; j++) {
        float term = w.x[i * w.n + j] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    w.y[i] = sum;
}

PORT(drops_a_term, matrix_work, w.rows)
{
    sequential(i, w);
    w.y[i] -= w.n > 20 ? w.x[i * w.n + w.n / 2] : 0;
}

LKS_PLUGIN(registry)
{
    const char *const names[] = {"sequential", "pairwise", "double"};
    lks_run_fn *const references[] = {run_sequential, run_pairwise, run_in_double};
    for (int i = 0; i < 3; i++) {
        lks_case *c = add_case(registry, names[i], describe_rows, references[i], 4, 1 << 14);
        ADD(c, right_forwards);
        ADD(c, right_pairwise);
        ADD(c, right_double);
        ADD(c, right_backwards);
        ADD(c, right_lanes);
        ADD(c, right_compensated);
        ADD(c, drops_a_term);
    }
}
