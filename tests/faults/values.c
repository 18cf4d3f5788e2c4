/* Ports that are wrong on purpose in their arithmetic. */
#include "port.h"

REFERENCE(row_max, matrix_work, w.rows)
{
    float best = -INFINITY;
    for (int64_t j = 0; j < w.n; j++)
        best = fmaxf(best, w.x[i * w.n + j]);
    w.y[i] = best;
}

PORT(starts_from_zero, matrix_work, w.rows)
{
    row_max(i, w);
    w.y[i] = fmaxf(w.y[i], 0);
}

static void describe_special(lks_problem *p)
{
    lks_allow_special(lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n"))));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
}

REFERENCE(relu, vector_work, w.n)
{
    w.y[i] = w.x[i] < 0 ? 0 : w.x[i];
}

PORT(makes_nan, vector_work, w.n)
{
    relu(i, w);
    w.y[i] = i % 50 == 17 ? NAN : w.y[i];
}

PORT(swallows_nan, vector_work, w.n)
{
    w.y[i] = fmaxf(w.x[i], 0);
}

PORT(loses_infinity, vector_work, w.n)
{
    w.y[i] = w.x[i] * (float)(w.x[i] > 0);
}

REFERENCE(row_squares, matrix_work, w.rows)
{
    float sum = 0;
    for (int64_t j = 0; j < w.n; j++)
        sum += w.x[i * w.n + j] * w.x[i * w.n + j];
    w.y[i] = sum;
}

PORT(silent_tf32, matrix_work, w.rows)
{
    float sum = 0;
    for (int64_t j = 0; j < w.n; j++)
        sum += with_bits(w.x[i * w.n + j], 10, 1) * with_bits(w.x[i * w.n + j], 10, 1);
    w.y[i] = sum;
}

/* These two keep float's precision, and have only the range of a half. */
PORT(half_overflow, matrix_work, w.rows)
{
    row_squares(i, w);
    w.y[i] = w.y[i] > 65504 ? INFINITY : w.y[i];
}

PORT(half_underflow, vector_work, w.n)
{
    w.y[i] = rintf(w.x[i] * 0x1p24F) * 0x1p-24F * 3;
}

REFERENCE(triple, vector_work, w.n)
{
    w.y[i] = 3 * w.x[i];
}

static void describe_levels(lks_problem *p)
{
    lks_set_range(lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n"))), 0, 1);
    lks_output(p, "y", LKS_U8, LKS_SHAPE(lks_int(p, "n")));
}

REFERENCE(quantise, vector_work, w.n)
{
    ((uint8_t *)w.y)[i] = (uint8_t)rintf(w.x[i] * 255);
}

PORT(truncates, vector_work, w.n)
{
    ((uint8_t *)w.y)[i] = (uint8_t)(w.x[i] * 255);
}

PORT(truncates_bf16, vector_work, w.n)
{
    uint32_t bits = (uint32_t)((uint16_t *)w.x)[i] << 16;
    float value;
    memcpy(&value, &bits, sizeof bits);
    value = 1.37F * value;
    memcpy(&bits, &value, sizeof bits);
    ((uint16_t *)w.y)[i] = (uint16_t)(bits >> 16);
}

REFERENCE(stretch, vector_work, w.n)
{
    w.y[i] = 1.37F * w.x[i];
}

static void describe_image(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n")));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(lks_int(p, "rows"), lks_int(p, "n")));
}

SHARED float blurred(work w, int64_t row, int64_t column, int zero_outside)
{
    float sum = 0;
    for (int64_t r = row - 1; r <= row + 1; r++)
        for (int64_t c = column - 1; c <= column + 1; c++) {
            int64_t near_r = r < 0        ? 0
                             : r < w.rows ? r
                                          : w.rows - 1,
                    near_c = c < 0     ? 0
                             : c < w.n ? c
                                       : w.n - 1;
            sum += zero_outside && (near_r != r || near_c != c) ? 0 : w.x[near_r * w.n + near_c];
        }
    return sum / 9;
}

REFERENCE(blur, matrix_work, w.rows *w.n)
{
    w.y[i] = blurred(w, i / w.n, i % w.n, 0);
}

PORT(other_border, matrix_work, w.rows *w.n)
{
    w.y[i] = blurred(w, i / w.n, i % w.n, 1);
}

PORT(shifted, matrix_work, w.rows *w.n)
{
    w.y[i] = blurred(w, i / w.n, i % w.n + 1, 0);
}

PORT(flipped, matrix_work, w.rows *w.n)
{
    w.y[i] = blurred(w, w.rows - 1 - i / w.n, i % w.n, 0);
}

static void describe_spectrum(lks_problem *p)
{
    lks_input(p, "x", LKS_F32, LKS_SHAPE(lks_int(p, "n")));
    lks_output(p, "y", LKS_C64, LKS_SHAPE(lks_int(p, "n")));
}

SHARED void transform(int64_t i, work w, double sign, double scale)
{
    double re = 0, im = 0;
    for (int64_t j = 0; j < w.n; j++) {
        double angle = sign * 2 * M_PI * (double)(i * j % w.n) / (double)w.n;
        re += w.x[j] * cos(angle);
        im += w.x[j] * sin(angle);
    }
    w.y[2 * i] = (float)(re * scale);
    w.y[2 * i + 1] = (float)(im * scale);
}

REFERENCE(spectrum, vector_work, w.n)
{
    transform(i, w, -1, 1 / (double)w.n);
}

PORT(conjugated, vector_work, w.n)
{
    transform(i, w, 1, 1 / (double)w.n);
}

PORT(unnormalised, vector_work, w.n)
{
    transform(i, w, -1, 1);
}

/* The reference's own threshold is never met, so its output is all zeros. */
REFERENCE(outliers, vector_work, w.n)
{
    w.y[i] = w.x[i] > 1e30F ? w.x[i] : 0;
}

PORT(returns_zeros, vector_work, w.n)
{
    w.y[i] = 0;
}

static void add_ranges(lks_registry *registry)
{
    lks_case *c = lks_add_case(registry, "row-max", describe_rows, run_row_max);
    lks_add_size(c, "rows", 1, 64);
    lks_add_size(c, "n", 64, 512); /* so long that a signed row has a positive value */
    ADD(c, starts_from_zero);

    c = add_case(registry, "relu", describe_special, run_relu, 0, 1 << 14);
    ADD(c, makes_nan);
    ADD(c, swallows_nan);
    ADD(c, loses_infinity);

    c = add_case(registry, "squares", describe_rows, run_row_squares, 256, 256);
    ADD(c, silent_tf32);
    ADD(c, half_overflow);
    ADD(add_case(registry, "triple", describe_vector, run_triple, 0, 1 << 14), half_underflow);
}

LKS_PLUGIN(registry)
{
    add_ranges(registry);
    ADD(add_case(registry, "quantise", describe_levels, run_quantise, 0, 1 << 14), truncates);
    lks_store_as(ADD(add_case(registry, "stretch", describe_vector, run_stretch, 0, 1 << 14), truncates_bf16),
                 NULL, LKS_BF16);

    lks_case *c = add_case(registry, "blur", describe_image, run_blur, 128, 128);
    ADD(c, other_border);
    ADD(c, shifted);
    ADD(c, flipped);

    c = add_case(registry, "spectrum", describe_spectrum, run_spectrum, 0, 128);
    ADD(c, conjugated);
    ADD(c, unnormalised);
    ADD(add_case(registry, "outliers", describe_vector, run_outliers, 0, 1 << 14), returns_zeros);
}
