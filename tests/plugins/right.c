/* Ports that are right, and compute by other means than their references. None may raise an alarm. */
#include "../faults/port.h"

static void describe_matrix(lks_problem *p)
{
    lks_shape shape = LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n"));
    lks_input(p, "x", LKS_F32, shape);
    lks_output(p, "y", LKS_F32, shape);
}

REFERENCE(polynomial, vector_work, w.n)
{
    float x = w.x[i];
    w.y[i] = 0.3F + 1.1F * x - 0.7F * x * x + 0.2F * x * x * x;
}

PORT(horner_fma, vector_work, w.n)
{
    w.y[i] = fmaf(fmaf(fmaf(0.2F, w.x[i], -0.7F), w.x[i], 1.1F), w.x[i], 0.3F);
}

REFERENCE(gelu, vector_work, w.n)
{
    w.y[i] = 0.5F * w.x[i] * (1 + erff(w.x[i] / sqrtf(2)));
}

PORT(complementary, vector_work, w.n)
{
    w.y[i] = (float)(0.5 * w.x[i] * erfc(-w.x[i] / sqrt(2.0)));
}

SHARED float row_max(const float *x, int64_t n)
{
    float best = x[0];
    for (int64_t j = 1; j < n; j++)
        best = fmaxf(best, x[j]);
    return best;
}

REFERENCE(softmax, matrix_work, w.rows)
{
    const float *x = w.x + i * w.n;
    float top = row_max(x, w.n), sum = 0;
    for (int64_t j = 0; j < w.n; j++)
        sum += w.y[i * w.n + j] = expf(x[j] - top);
    for (int64_t j = 0; j < w.n; j++)
        w.y[i * w.n + j] /= sum;
}

PORT(online, matrix_work, w.rows)
{
    const float *x = w.x + i * w.n;
    float top = x[0], sum = 0;
    for (int64_t j = 0; j < w.n; j++) {
        float higher = fmaxf(top, x[j]);
        sum = sum * expf(top - higher) + expf(x[j] - higher);
        top = higher;
    }
    for (int64_t j = 0; j < w.n; j++)
        w.y[i * w.n + j] = exp2f((x[j] - top) * 1.44269504F) * (1 / sum);
}

SHARED void normalise(int64_t i, work w, float mean, float variance)
{
    for (int64_t j = 0; j < w.n; j++)
        w.y[i * w.n + j] = (w.x[i * w.n + j] - mean) / sqrtf(variance + 1e-5F);
}

REFERENCE(layer_norm, matrix_work, w.rows)
{
    float mean = 0, squares = 0;
    for (int64_t j = 0; j < w.n; j++)
        mean += w.x[i * w.n + j];
    mean /= (float)w.n;
    for (int64_t j = 0; j < w.n; j++)
        squares += (w.x[i * w.n + j] - mean) * (w.x[i * w.n + j] - mean);
    normalise(i, w, mean, squares / (float)w.n);
}

PORT(welford, matrix_work, w.rows)
{
    float mean = 0, squares = 0;
    for (int64_t j = 0; j < w.n; j++) {
        float x = w.x[i * w.n + j], before = x - mean;
        mean += before / (float)(j + 1);
        squares += before * (x - mean);
    }
    normalise(i, w, mean, squares / (float)w.n);
}

/* Not right: it cancels in short rows. */
PORT(one_pass, matrix_work, w.rows)
{
    float sum = 0, squares = 0, n = (float)w.n;
    for (int64_t j = 0; j < w.n; j++) {
        sum += w.x[i * w.n + j];
        squares += w.x[i * w.n + j] * w.x[i * w.n + j];
    }
    normalise(i, w, sum / n, fmaxf(squares / n - sum / n * (sum / n), 0));
}

REFERENCE(prefix_sum, vector_work, w.n)
{
    w.y[i] = (i ? w.y[i - 1] : 0) + w.x[i];
}

PORT(in_blocks, vector_work, 1)
{
    float before = 0, within = 0;
    for (int64_t j = i; j < w.n; j++) {
        within += w.x[j];
        w.y[j] = before + within;
        before = j % 32 == 31 ? w.y[j] : before;
        within = j % 32 == 31 ? 0 : within;
    }
}

/* The kink makes a small output out of large terms. */
REFERENCE(neuron, matrix_work, w.rows)
{
    float sum = 0;
    for (int64_t j = 0; j < w.n; j++)
        sum += w.x[i * w.n + j] * w.x[(j + 1) % w.n];
    w.y[i] = fmaxf(sum, 0);
}

PORT(two_chains, matrix_work, w.rows)
{
    float sums[2] = {0, 0};
    for (int64_t j = w.n - 1; j >= 0; j--)
        sums[j % 2] = fmaf(w.x[i * w.n + j], w.x[(j + 1) % w.n], sums[j % 2]);
    w.y[i] = fmaxf(sums[0] + sums[1], 0);
}

static void describe_spectrum(lks_problem *p)
{
    lks_input(p, "x", LKS_C64, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_C64, LKS_SHAPE(lks_int(p, "n")));
}

REFERENCE(dft, vector_work, w.n)
{
    double re = 0, im = 0;
    for (int64_t j = 0; j < w.n; j++) {
        double angle = -2 * M_PI * (double)(i * j % w.n) / (double)w.n, c = cos(angle), s = sin(angle);
        re += w.x[2 * j] * c - w.x[2 * j + 1] * s;
        im += w.x[2 * j] * s + w.x[2 * j + 1] * c;
    }
    w.y[2 * i] = (float)re;
    w.y[2 * i + 1] = (float)im;
}

PORT(radix_2, vector_work, 1)
{
    for (int64_t j = i; j < w.n; j++) {
        int64_t reversed = 0;
        for (int64_t bit = 1; bit < w.n; bit *= 2)
            reversed = 2 * reversed + ((j & bit) != 0);
        memcpy(w.y + 2 * reversed, w.x + 2 * j, 2 * sizeof(float));
    }
    for (int64_t half = 1; half < w.n; half *= 2)
        for (int64_t j = 0; j < w.n / 2; j++) {
            float *a = w.y + 2 * (j / half * 2 * half + j % half), *b = a + 2 * half;
            float angle = -(float)M_PI * (float)(j % half) / (float)half, c = cosf(angle), s = sinf(angle);
            float re = b[0] * c - b[1] * s, im = b[0] * s + b[1] * c;
            b[0] = a[0] - re;
            b[1] = a[1] - im;
            a[0] += re;
            a[1] += im;
        }
}

static void describe_histogram(lks_problem *p)
{
    lks_set_range(lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n"))), -1, 1);
    lks_output(p, "y", LKS_I32, LKS_SHAPE(1001));
}

SHARED void count_bins(work w, int fused)
{
    memset(w.y, 0, 1001 * sizeof(int32_t));
    for (int64_t j = 0; j < w.n; j++)
        ((int32_t *)w.y)[(int)(fused ? fmaf(w.x[j], 500, 500) : (w.x[j] + 1) / 0.002F)]++;
}

REFERENCE(histogram, vector_work, 1)
{
    count_bins(w, (int)i);
}

/* A value on the edge of a bin may fall on its other side. */
PORT(fused_bins, vector_work, 1)
{
    count_bins(w, !i);
}

REFERENCE(stretch, vector_work, w.n)
{
    w.y[i] = 1.37F * w.x[i] + 0.1F;
}

PORT(in_bfloat16, vector_work, w.n)
{
    uint32_t bits = (uint32_t)((uint16_t *)w.x)[i] << 16;
    float value;
    memcpy(&value, &bits, sizeof bits);
    value = with_bits(fmaf(value, 1.37F, 0.1F), 7, 1);
    memcpy(&bits, &value, sizeof bits);
    ((uint16_t *)w.y)[i] = (uint16_t)(bits >> 16);
}

PORT(declared_tf32, vector_work, w.n)
{
    w.y[i] = 1.37F * with_bits(w.x[i], 10, 1) + 0.1F;
}

PORT(by_fours, vector_work, w.n / 4)
{
    for (int j = 0; j < 4; j++)
        stretch(4 * i + j, w);
}

LKS_PLUGIN(registry)
{
    ADD(add_case(registry, "polynomial", describe_vector, run_polynomial, 0, 1 << 14), horner_fma);
    ADD(add_case(registry, "gelu", describe_vector, run_gelu, 0, 1 << 12), complementary);
    ADD(add_case(registry, "softmax", describe_matrix, run_softmax, 16, 512), online);
    lks_case *c = add_case(registry, "layer-norm", describe_matrix, run_layer_norm, 64, 768);
    ADD(c, welford);
    ADD(c, one_pass);
    ADD(add_case(registry, "prefix-sum", describe_vector, run_prefix_sum, 0, 1 << 13), in_blocks);
    ADD(add_case(registry, "neuron", describe_rows, run_neuron, 64, 256), two_chains);
    lks_accept(ADD(add_case(registry, "dft", describe_spectrum, run_dft, 0, 128), radix_2), "n",
               "1,2,4,8,16,32,64,128");
    ADD(add_case(registry, "histogram", describe_histogram, run_histogram, 0, 1 << 16), fused_bins);
    c = add_case(registry, "stretch", describe_vector, run_stretch, 0, 1 << 12);
    lks_store_as(ADD(c, in_bfloat16), NULL, LKS_BF16);
    lks_set_precision(ADD(c, declared_tf32), LKS_PRECISION_TF32);
    lks_require_multiple(ADD(c, by_fours), "n", 4);
}
