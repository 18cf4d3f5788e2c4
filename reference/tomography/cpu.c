/* The CPU plan. It works through a stack a group of slices at a time. */
#include "common/options.h"
#include "common/tomography/geometry.h"
#include "reference/tomography/conditioner.h"
#include "reference/tomography/fourier.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lks_ct_cpu {
    lks_ct_options options; /* with the widened detector */
    ct_conditioner conditioner;
    double *theta;
    ct_view *views;     /* in the order in which the method takes them */
    float *conditioned; /* a group's sinograms, or NULL if they are taken as they are */
    float *sinograms;   /* a group's residuals, or its filtered projections */
    float *packed;
    ct_fourier fourier;
};

static lks_status prepare(lks_ct_cpu *plan, lks_ct_options given)
{
    const lks_ct_options *o = &plan->options;
    plan->options = ct_widened(&given);
    TRY(ct_conditioner_open(&plan->conditioner, &given));
    plan->theta = malloc(o->angles * sizeof *plan->theta);
    plan->views = malloc(o->angles * sizeof *plan->views);
    if (ct_is_conditioned(&given))
        plan->conditioned = malloc(LESSER(o->batch, CT_GROUP) * ct_input_elements(o) * sizeof(float));
    if (!plan->theta || !plan->views || (ct_is_conditioned(&given) && !plan->conditioned))
        return out_of_memory("the tomography plan");
    if (o->operation == LKS_CT_DFI)
        return ct_fourier_open(&plan->fourier, o);
    int64_t rows = o->operation == LKS_CT_FBP || o->operation == LKS_CT_SIRT ? o->angles : 1;
    plan->sinograms = malloc(LESSER(o->batch, CT_GROUP) * rows * o->bins * sizeof *plan->sinograms);
    plan->packed = malloc(ct_packed_elements(o) * sizeof *plan->packed);
    if (!plan->sinograms || !plan->packed)
        return out_of_memory("the tomography plan");
    return o->operation == LKS_CT_FBP ? ct_fourier_open(&plan->fourier, o) : success();
}

lks_status lks_ct_cpu_create(const lks_ct_options *options, lks_ct_cpu **result)
{
    if (!result)
        return bad_input("plan is NULL");
    *result = NULL;
    TAKE_OPTIONS(lks_ct_options, options);
    TRY(ct_check_options(options));
    lks_ct_cpu *plan = calloc(1, sizeof *plan);
    if (!plan)
        return out_of_memory("the tomography plan");
    lks_status status = prepare(plan, ct_used_options(options));
    if (status.code)
        lks_ct_cpu_destroy(plan);
    else
        *result = plan;
    return status;
}

/* Exact at multiples of 90 degrees. */
static ct_view view_at(double degrees)
{
    int quarters = 0;
    double radians = remquo(degrees, 90, &quarters) * (M_PI / 180);
    ct_view view = {cos(radians), sin(radians)};
    for (int turn = 0; turn < (quarters & 3); turn++)
        view = (ct_view){-view.sin, view.cos};
    return view;
}

/* SIRT corrects from all angles at once, and SART from one at a time. */
static void iterate(const lks_ct_cpu *plan, ct_pass pass, const float *measured, float *slices)
{
    const lks_ct_options *o = &plan->options;
    memset(slices, 0, pass.slices * ct_output_elements(o) * sizeof *slices);
    pass.angles = o->operation == LKS_CT_SART ? 1 : o->angles;
    for (int64_t i = 0; i < o->iterations; i++)
        for (int64_t first = 0; first < o->angles; first += pass.angles) {
            pass.views = plan->views + first;
            ct_project(&pass, slices, measured + first * o->bins, plan->sinograms);
            ct_correct(&pass, plan->sinograms, slices);
        }
}

static void run_group(const lks_ct_cpu *plan, int64_t slices, const float *in, float *out)
{
    const lks_ct_options *o = &plan->options;
    ct_pass pass = {o, plan->views, o->angles, slices, plan->packed};
    int64_t inputs = ct_input_elements(o);
    for (int64_t i = 0; plan->conditioned && i < slices; i++)
        ct_condition(&plan->conditioner, in + i * ct_input_elements(&plan->conditioner.options),
                     plan->conditioned + i * inputs);
    in = plan->conditioned ? plan->conditioned : in;
    switch (o->operation) {
    case LKS_CT_PROJECT:
        ct_project(&pass, in, NULL, out);
        break;
    case LKS_CT_BACKPROJECT:
        ct_back_project(&pass, in, out);
        break;
    case LKS_CT_FBP:
        for (int64_t i = 0; i < slices; i++)
            ct_filter(&plan->fourier, in + i * inputs, plan->sinograms + i * inputs);
        ct_back_project(&pass, plan->sinograms, out);
        break;
    case LKS_CT_DFI:
        for (int64_t i = 0; i < slices; i++)
            ct_invert(&plan->fourier, plan->views, in + i * inputs, out + i * ct_output_elements(o));
        break;
    default:
        iterate(plan, pass, in, out);
    }
}

lks_status lks_ct_cpu_run(lks_ct_cpu *plan, const float *in, const double *theta, float *out)
{
    if (!plan)
        return bad_input("plan is NULL");
    const lks_ct_options *o = &plan->conditioner.options;
    TRY(ct_check_arrays(o, in, theta, out));
    for (int64_t i = 0; i < o->angles; i++) {
        if (theta && !isfinite(theta[i]))
            return bad_input("theta[%" PRId64 "] is %g", i, theta[i]);
        plan->theta[i] = theta ? theta[i] : 180 * (double)i / (double)o->angles;
    }
    for (int64_t step = 0; step < o->angles; step++)
        plan->views[step] = view_at(plan->theta[plan->conditioner.order[step]]);
    ct_conditioner_weigh(&plan->conditioner, plan->theta);
    for (int64_t first = 0; first < o->batch; first += CT_GROUP)
        run_group(plan, LESSER(CT_GROUP, o->batch - first), in + first * ct_input_elements(o),
                  out + first * ct_output_elements(o));
    return success();
}

void lks_ct_cpu_destroy(lks_ct_cpu *plan)
{
    if (!plan)
        return;
    ct_fourier_close(&plan->fourier);
    ct_conditioner_close(&plan->conditioner);
    free(plan->theta);
    free(plan->views);
    free(plan->conditioned);
    free(plan->sinograms);
    free(plan->packed);
    free(plan);
}
