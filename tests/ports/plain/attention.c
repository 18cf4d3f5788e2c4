/* Single-head attention, optionally causal.
 * ok-flash        online softmax over tiles of 16 keys, tree dot products, __expf
 * ok-prescaled    the same, with the scale folded into q first
 * bad-max-zero    the running maximum starts at 0, so very negative scores give 0/0
 * bad-padded-keys the zero padding of the last tile enters the denominator
 * bad-soft-mask   masks by adding -1e4, which large scores overcome */
#include "../port.h"

static void describe(lks_problem *p)
{
    lks_shape s = LKS_SHAPE(lks_int(p, "n"), lks_int(p, "d"));
    lks_input(p, "q", LKS_F32, s);
    lks_input(p, "k", LKS_F32, s);
    lks_input(p, "v", LKS_F32, s);
    lks_output(p, "o", LKS_F32, s);
}

static int reference(lks_problem *p)
{
    int n = lks_int(p, "n"), d = lks_int(p, "d"), causal = lks_int(p, "causal");
    const float *q = lks_data(p, "q"), *k = lks_data(p, "k"), *v = lks_data(p, "v");
    float *o = lks_data(p, "o"), s[n];
    FOR (i, n) {
        int keys = causal ? i + 1 : n;
        float top = -INFINITY, sum = 0;
        FOR (j, keys) {
            float dot = 0;
            FOR (t, d)
                dot += q[i * d + t] * k[j * d + t];
            top = fmaxf(top, s[j] = dot / sqrtf(d));
        }
        FOR (j, keys)
            sum += s[j] = expf(s[j] - top);
        FOR (t, d)
            o[i * d + t] = 0;
        FOR (j, keys)
            FOR (t, d)
                o[i * d + t] += s[j] / sum * v[j * d + t];
    }
    return 0;
}

static int port(lks_problem *p)
{
    int n = lks_int(p, "n"), d = lks_int(p, "d"), causal = lks_int(p, "causal");
    int pre = is_port(p, "ok-prescaled"), pad = is_port(p, "bad-padded-keys"),
        soft = is_port(p, "bad-soft-mask");
    const float *q = lks_data(p, "q"), *k = lks_data(p, "k"), *v = lks_data(p, "v");
    float *o = lks_data(p, "o"), scale = 1 / sqrtf(d), row[d], acc[d], s[16];
    FOR (i, n) {
        float top = is_port(p, "bad-max-zero") ? 0 : -INFINITY, sum = 0;
        FOR (t, d)
            row[t] = q[i * d + t] * (pre ? scale : 1), acc[t] = 0;
        for (int j0 = 0; j0 < (causal ? i + 1 : n); j0 += 16) {
            float next = top;
            FOR (j, 16) {
                s[j] = j0 + j < n ? warp_dot(row, k + (j0 + j) * d, d) * (pre ? 1 : scale)
                       : pad      ? 0
                                  : -INFINITY;
                if (causal && j0 + j > i)
                    s[j] = soft ? s[j] - 1e4f : -INFINITY;
                next = fmaxf(next, s[j]);
            }
            float shrink = fast_exp(top - next);
            top = next, sum *= shrink;
            FOR (t, d)
                acc[t] *= shrink;
            FOR (j, 16) {
                float w = fast_exp(s[j] - top);
                sum += w;
                FOR (t, j0 + j < n ? d : 0)
                    acc[t] += w * v[(j0 + j) * d + t];
            }
        }
        FOR (t, d)
            o[i * d + t] = acc[t] * (1 / sum);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-flash", "ok-prescaled", "bad-max-zero", "bad-padded-keys",
                                        "bad-soft-mask"};
    lks_case *c = lks_add_case(registry, "attention", describe, reference);
    lks_add_size(c, "n", 1, 40);
    lks_add_size(c, "d", 1, 33);
    lks_add_choice(c, "causal", "no,yes");
    FOR (i, 5) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
        lks_accept(v, "n", "1..40"); /* or a failure is retried at up to 1024, which is slow */
        lks_accept(v, "d", "1..33"); /* or a failure is retried at up to 1024, which is slow */
    }
}
