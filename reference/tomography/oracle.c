#include "reference/tomography/oracle.h"

#include "reference/tomography/model_oracle.h"

#include <stdlib.h>
#include <string.h>

static double constrained(const lks_ct_options *o, double value)
{
    return o->nonnegative && o->operation >= LKS_CT_FBP && value < 0 ? 0 : value;
}

static void iterate(const ct_model *m, double *x)
{
    int64_t pixels = m->o->side * m->o->side;
    memset(x, 0, pixels * sizeof *x);
    for (int64_t iteration = 0; iteration < m->o->iterations; iteration++)
        for (int64_t first = 0; first < m->o->angles; first += ct_model_step(m)) {
            ct_model_correct(m, x, first);
            for (int64_t i = 0; i < pixels; i++)
                x[i] = constrained(m->o, x[i] + m->o->relax * m->correction[i]);
        }
}

static double element(const ct_model *m, const double *x, int64_t position)
{
    const lks_ct_options *o = m->o;
    if (x)
        return x[position];
    if (o->operation == LKS_CT_PROJECT)
        return ct_model_ray(m, position / o->bins, position % o->bins);
    if (o->operation == LKS_CT_DFI)
        return ct_model_fourier_sum(m, position / o->side, position % o->side);
    return ct_model_pixel(m, position / o->side, position % o->side);
}

lks_status ct_oracle(const lks_ct_options *o, const float *in, const double *theta, int64_t count,
                     const int64_t *index, double *value)
{
    int64_t outputs = o->operation == LKS_CT_PROJECT ? o->angles * o->bins : o->side * o->side;
    ct_model m;
    double *x = NULL;
    lks_status status = ct_model_open(&m, o, theta);
    if (!status.code && m.correction && !(x = malloc(outputs * sizeof *x)))
        status = out_of_memory("the oracle");
    for (int64_t slice = 0; slice < o->batch && !status.code; slice++) {
        ct_model_load(&m, in, slice);
        if (x)
            iterate(&m, x);
        else if (o->operation == LKS_CT_FBP)
            ct_model_filter(&m);
        else if (o->operation == LKS_CT_DFI)
            ct_model_transform(&m);
#pragma omp parallel for schedule(static, 16) if (count * (o->angles + o->side) > 65536 * o->batch)
        for (int64_t i = 0; i < count; i++)
            if (index[i] >= slice * outputs && index[i] < (slice + 1) * outputs)
                value[i] = constrained(o, element(&m, x, index[i] - slice * outputs));
    }
    free(x);
    ct_model_close(&m);
    return status;
}
