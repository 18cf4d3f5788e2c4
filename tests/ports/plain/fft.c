/* A complex FFT of 2^bits points.
 * ok-sincospi    decimation in frequency, with float twiddles to 1 ULP
 * ok-fast-sincos twiddles by __sincosf, within 2^-21.41
 * bad-recurrence twiddles by repeated multiplication in float, which loses 2 to 3 digits
 * bad-short-pi   pi is 3.1415 */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(1 << lks_int(p, "bits"), 2);
    lks_input(p, "x", LKS_F32, s);
    lks_output(p, "y", LKS_F32, s);
}

static int reversed(int i, int width)
{
    int r = 0;
    FOR (b, width)
        r = 2 * r + (i >> b & 1);
    return r;
}

static int reference(lks_problem *p)
{
    int width = lks_int(p, "bits"), n = 1 << width;
    float(*x)[2] = lks_data(p, "x"), (*y)[2] = lks_data(p, "y");
    FOR (i, n)
        FOR (k, 2)
            y[reversed(i, width)][k] = x[i][k];
    for (int h = 1; h < n; h *= 2)
        FOR (k, h) {
            float c = cos(M_PI * k / h), s = -sin(M_PI * k / h);
            for (int i = k; i < n; i += 2 * h) {
                float re = c * y[i + h][0] - s * y[i + h][1], im = s * y[i + h][0] + c * y[i + h][1];
                y[i + h][0] = y[i][0] - re, y[i + h][1] = y[i][1] - im, y[i][0] += re, y[i][1] += im;
            }
        }
    return 0;
}

static int port(lks_problem *p)
{
    int width = lks_int(p, "bits"), n = 1 << width, chain = is_port(p, "bad-recurrence"),
        fast = is_port(p, "ok-fast-sincos");
    float(*y)[2] = lks_data(p, "y"), x[n][2];
    double pi = is_port(p, "bad-short-pi") ? 3.1415 : M_PI;
    memcpy(x, lks_data(p, "x"), sizeof x);
    for (int h = n / 2; h; h /= 2) {
        float c = 1, s = 0, dc = cos(pi / h), ds = -sin(pi / h), t;
        FOR (k, h) {
            if (k && chain)
                t = c, c = c * dc - s * ds, s = s * dc + t * ds;
            else if (k && fast)
                t = (float)pi * k / h, c = cosf(t) + (random_unit(1, k) - 0.5) * 0x1p-21,
                s = (random_unit(2, k) - 0.5) * 0x1p-21 - sinf(t);
            else if (k)
                c = approximate(cos(pi * k / h)), s = approximate(-sin(pi * k / h));
            for (int i = k; i < n; i += 2 * h) {
                float re = x[i][0] - x[i + h][0], im = x[i][1] - x[i + h][1];
                x[i][0] += x[i + h][0], x[i][1] += x[i + h][1], x[i + h][0] = c * re - s * im,
                                                                      x[i + h][1] = s * re + c * im;
            }
        }
    }
    FOR (i, n)
        FOR (k, 2)
            y[reversed(i, width)][k] = x[i][k];
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-sincospi", "ok-fast-sincos", "bad-recurrence", "bad-short-pi"};
    lks_case *c = lks_add_case(registry, "fft", describe, reference);
    lks_add_int(c, "bits", 1, 13);
    FOR (i, 4) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
