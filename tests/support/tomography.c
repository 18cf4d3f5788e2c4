#include "tests/support/tomography.h"

#include "common/random.h"
#include "fixtures/tomography/phantom.h"
#include "reference/tomography/oracle.h"

#include <math.h>
#include <string.h>

float *ct_on_cpu(const lks_ct_options *o, const float *in, const double *theta)
{
    lks_ct_cpu *plan = NULL;
    size_t bytes = o->batch * ct_output_elements(o) * sizeof(float);
    float *out = memset(until_the_end(zeroed(bytes, 1)), 0xFF, bytes);
    ASSERT_OK(lks_ct_cpu_create(o, &plan));
    ASSERT_OK(lks_ct_cpu_run(plan, in, theta, out));
    lks_ct_cpu_destroy(plan);
    return out;
}

lks_ct_options ct_options(lks_ct_operation operation, int64_t batch, int64_t side, int64_t angles,
                          int64_t bins)
{
    return (lks_ct_options){.size = sizeof(lks_ct_options),
                            .batch = batch,
                            .side = side,
                            .angles = angles,
                            .bins = bins,
                            .center = (double)(bins - 1) / 2,
                            .relax = 1,
                            .iterations = 2,
                            .operation = operation};
}

float *ct_random(int64_t count, uint64_t seed)
{
    float *values = until_the_end(zeroed(count, sizeof *values));
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(2 * random_unit(seed, i) - 1);
    return values;
}

double *ct_angles(int64_t angles, double arc, double jitter)
{
    double *theta = until_the_end(zeroed(angles, sizeof *theta));
    for (int64_t i = 0; i < angles; i++)
        theta[i] = arc * ((double)i + jitter * (2 * random_unit(5, i) - 1)) / (double)angles;
    return theta;
}

float *ct_phantom_sinogram(const lks_ct_options *o, const double *theta)
{
    float *sinogram = until_the_end(zeroed(o->angles * o->bins, sizeof *sinogram));
    phantom_sinogram(o, theta, sinogram);
    return sinogram;
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

double ct_phantom_error(int64_t side, const float *slice)
{
    float *truth = until_the_end(zeroed(side * side, sizeof *truth));
    phantom_slice(side, truth);
    double squares = 0, count = 0, middle = (double)(side - 1) / 2;
    for (int64_t row = 0; row < side; row++)
        for (int64_t column = 0; column < side; column++)
            if (hypot((double)row - middle, (double)column - middle) < 0.95 * middle) {
                squares += pow(slice[row * side + column] - truth[row * side + column], 2);
                count++;
            }
    return sqrt(squares / count);
}

/* To a share of the peak, which is far tighter than the error bound that any port is held to. */
void assert_ct_matches_oracle(ct_runner *run, lks_ct_options o, const double *theta)
{
    int64_t outputs = o.batch * ct_output_elements(&o), count = LESSER(outputs, 4000);
    float *in = ct_random(o.batch * ct_input_elements(&o), o.side);
    /* Ties for the sort, and bad columns: at the ends, alone, and side by side. They move from slice to
     * slice. */
    for (int64_t i = 0; (o.rings || o.mend_columns) && i < o.batch * ct_input_elements(&o); i++) {
        int64_t place = (i % o.bins + i / ct_input_elements(&o)) % 19;
        in[i] = roundf(in[i] * 64) * (o.mend_columns && (place == 0 || place == 7 || place == 8) ? 1 : 0.02F);
    }
    const float *out = run(&o, in, theta);
    int64_t *index = until_the_end(zeroed(count, sizeof *index));
    double *truth = until_the_end(zeroed(count, sizeof *truth)), peak = 0, worst = 0;
    for (int64_t i = 0; i < count; i++)
        index[i] = count < outputs ? i * (outputs - 1) / (count - 1) : i;
    ASSERT_OK(ct_oracle(&o, in, theta ? theta : ct_angles(o.angles, 180, 0), count, index, truth));
    for (int64_t i = 0; i < count; i++) {
        peak = fmax(peak, fabs(truth[i]));
        worst = worse(worst, fabs(out[index[i]] - truth[i]));
    }
    cr_assert(peak > 0 && worst <= (o.operation == LKS_CT_DFI ? 5e-5 : 5e-6) * peak,
              "operation %d, %d slices of %d from %dx%d: off by %g of %g", (int)o.operation, (int)o.batch,
              (int)o.side, (int)o.angles, (int)o.bins, worst, peak);
}

void assert_ct_shapes_match_oracle(ct_runner *run, lks_ct_operation operation, lks_ct_kernel kernel)
{
    /* Batch, side, angles, bins; the axis's offset; the arc, or 0 for no theta; jitter. */
    static const double shapes[][7] = {{1, 1, 1, 1, 0, 0, 0},         {2, 2, 4, 3, 0, 0, 0},
                                       {1, 33, 12, 33, 0, 0, 0},      {3, 32, 24, 32, 0, 360, 0},
                                       {5, 37, 33, 70, 2.3, -900, 9}, {9, 70, 7, 31, -4.5, 180, 0.5},
                                       {1, 131, 40, 128, 0.25, 0, 0}, {140, 9, 5, 12, 0, 180, 1},
                                       {1, 8, 3, 700, 1, 180, 1},     {1, 20, 700, 16, -9, 30, 0}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const double *s = shapes[i];
        lks_ct_options o = ct_options(operation, (int64_t)s[0], (int64_t)s[1], (int64_t)s[2], (int64_t)s[3]);
        o.center += s[4];
        o.relax = i % 2 ? 0.6 : 1;
        o.kernel = kernel;
        assert_ct_matches_oracle(run, o, s[5] != 0 ? ct_angles(o.angles, s[5], s[6]) : NULL);
    }
}

/* Each option alone, and then all of them at once, on either side of the axis and with views that repeat. */
void assert_ct_options_match_oracle(ct_runner *run, lks_ct_operation operation, lks_ct_kernel kernel)
{
    for (int option = 0; option < 12; option++) {
        bool all = option >= 8, odd = option % 2;
        lks_ct_options o = ct_options(operation, odd ? 1 : 9, 21, odd ? 37 : 12, option == 11 ? 3 : 39);
        o.center *= option & 2 ? 0.37 : 1.6;
        o.kernel = kernel;
        o.filter = all ? option - 7 : option == 0;
        o.padding = all || option == 1;
        o.weights = all           ? 1 + (option < 11)
                    : option == 2 ? LKS_CT_WEIGHTS_GAPS
                    : option == 3 ? LKS_CT_WEIGHTS_OFFSET
                                  : 0;
        o.shuffle = all || option == 4;
        o.nonnegative = option == 5 || option == 9;
        o.mend_columns = all || option == 6;
        o.rings = all ? 2 * option - 13 : option == 7 ? 21 : 0;
        assert_ct_matches_oracle(run, o, option == 8 ? NULL : ct_angles(o.angles, odd ? -500 : 720, odd * 3));
    }
}

/* Both matrices, entry by entry: a stack of impulses goes through each. */
void assert_ct_is_adjoint(ct_runner *run)
{
    enum { SIDE = 11, ANGLES = 9, BINS = 13, PIXELS = SIDE * SIDE, RAYS = ANGLES * BINS };
    const double theta[ANGLES] = {0, 17.3, 45, 60, 90, 135, 200.1, 271, -33};
    static float pixels[PIXELS][PIXELS], rays[RAYS][RAYS];
    for (int i = 0; i < PIXELS; i++)
        pixels[i][i] = rays[i % RAYS][i % RAYS] = 1;
    lks_ct_options forward = ct_options(LKS_CT_PROJECT, PIXELS, SIDE, ANGLES, BINS),
                   back = ct_options(LKS_CT_BACKPROJECT, RAYS, SIDE, ANGLES, BINS);
    forward.center = back.center = 5.3;
    const float *a = run(&forward, pixels[0], theta), *adjoint = run(&back, rays[0], theta);
    int weights = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++)
        for (int ray = 0; ray < RAYS; ray++) {
            cr_assert(fabsf(a[pixel * RAYS + ray] - adjoint[ray * PIXELS + pixel]) < 3e-7, "pixel %d, ray %d",
                      pixel, ray);
            weights += a[pixel * RAYS + ray] > 0;
        }
    cr_assert(weights > PIXELS * ANGLES);
}

/* Half a pixel's shift would add an error of 0.018, and 2% in scale 0.008. */
void assert_ct_recovers_phantom(ct_runner *run)
{
    for (lks_ct_operation method = LKS_CT_FBP; method <= LKS_CT_SART; method++)
        for (int variation = 0; variation < 2; variation++) {
            lks_ct_options o = ct_options(method, 1, 80 - variation, 90 + variation, variation ? 100 : 80);
            o.center += variation * 6.3;
            o.iterations = method == LKS_CT_SIRT ? 100 : 25;
            o.relax = method == LKS_CT_SIRT ? 1.8 : 0.3;
            const double *theta = ct_angles(o.angles, variation ? 360 : 180, variation * 0.05);
            double error = ct_phantom_error(o.side, run(&o, ct_phantom_sinogram(&o, theta), theta));

            cr_expect(error < 0.007, "method %d, variation %d: off by %g", (int)method, variation, error);
        }
}

void assert_ct_slices_are_independent(ct_runner *run)
{
    for (int trial = 0; trial < 2 * (LKS_CT_SART + 1); trial++) {
        lks_ct_operation operation = trial / 2;
        lks_ct_options o = ct_options(operation, 4, 24, 10, 24);
        o.mend_columns = trial % 2;
        o.rings = trial % 2 ? 5 : 0;
        int64_t inputs = ct_input_elements(&o), outputs = ct_output_elements(&o);
        float *in = ct_random(o.batch * inputs, 1);
        const float *clean = run(&o, in, NULL);
        for (int64_t i = 0; i < inputs; i++)
            in[inputs + i] = i % 2 ? NAN : INFINITY;
        const float *spoilt = run(&o, in, NULL);
        for (int64_t i = 0; i < o.batch * outputs; i++)
            cr_assert(i / outputs == 1 || spoilt[i] == clean[i], "operation %d", (int)operation);
    }
}
