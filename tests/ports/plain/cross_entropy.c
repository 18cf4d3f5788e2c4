/* Cross-entropy of each row of logits. A label of -1 is ignored.
 * ok-online     one pass, with __expf and __logf
 * ok-lse        tree sum, and (max + log(sum)) - x[label]
 * bad-no-max    the maximum is not subtracted
 * bad-clamped   -log(max(p, 1e-12))
 * bad-ignores-0 ignores labels <= 0 */
#include "../port.h"

static void describe(lks_problem *p)
{
    int64_t rows = lks_int(p, "rows"), k = lks_int(p, "classes");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(rows, k));
    lks_set_range(lks_input(p, "label", LKS_I32, LKS_SHAPE(rows)), -1, k - 1);
    lks_output(p, "loss", LKS_F32, LKS_SHAPE(rows));
}

static int reference(lks_problem *p)
{
    int k = lks_int(p, "classes"), *label = lks_data(p, "label");
    float *loss = lks_data(p, "loss");
    FOR (r, lks_int(p, "rows")) {
        float *x = (float *)lks_data(p, "x") + r * k, top = -INFINITY, sum = 0;
        FOR (i, k)
            top = fmaxf(top, x[i]);
        FOR (i, k)
            sum += expf(x[i] - top);
        loss[r] = label[r] < 0 ? 0 : logf(sum) - (x[label[r]] - top);
    }
    return 0;
}

static int port(lks_problem *p)
{
    int k = lks_int(p, "classes"), *label = lks_data(p, "label");
    float *loss = lks_data(p, "loss");
    FOR (r, lks_int(p, "rows")) {
        float *x = (float *)lks_data(p, "x") + r * k, top = -INFINITY, sum = 0, lane[32] = {0};
        if (is_port(p, "ok-online")) {
            FOR (i, k) {
                float next = fmaxf(top, x[i]);
                sum = sum * fast_exp(top - next) + fast_exp(x[i] - next), top = next;
            }
        } else {
            FOR (i, k)
                top = fmaxf(top, x[i]);
            top = is_port(p, "bad-no-max") ? 0 : top;
            FOR (i, k)
                lane[i % 32] += fast_exp(x[i] - top);
            sum = warp_sum(lane);
        }
        loss[r] = label[r] < is_port(p, "bad-ignores-0") ? 0
                  : is_port(p, "bad-clamped")            ? -logf(fmaxf(expf(x[label[r]] - top) / sum, 1e-12f))
                  : is_port(p, "ok-lse")                 ? top + logf(sum) - x[label[r]]
                                                         : fast_log(sum) - (x[label[r]] - top);
    }
    return 0;
}

LKS_PLUGIN(registry)
{
    static const char *const names[] = {"ok-online", "ok-lse", "bad-no-max", "bad-clamped", "bad-ignores-0"};
    lks_case *c = lks_add_case(registry, "cross_entropy", describe, reference);
    lks_add_size(c, "rows", 1, 4);
    lks_add_size(c, "classes", 2, 1024);
    FOR (i, 5) {
        lks_variant *v = lks_add_variant(c, names[i], LKS_HOST, port);
        lks_set_user(v, (void *)names[i]);
    }
}
