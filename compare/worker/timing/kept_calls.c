#include "compare/worker/timing/kept_calls.h"

#include "common/random.h"
#include "common/system.h"
#include "compare/worker/peer/orders.h"
#include "compare/worker/peer/peer.h"

/* About the least that timing takes. */
static const double quick_seconds = 0.03;

void review_close(kept_review *r)
{
    judge_close(&r->judge);
    array_set_free(&r->inputs);
    array_set_free(&r->outputs);
    r->seen = (judgement){.buffer = -1};
    r->refused = false;
}

lks_status review_kept_call(kept_review *r, int which)
{
    review_close(r);
    stream_order order = {which};
    TRY(ask_runner(QUESTION(kept_outputs, &order, NULL), NULL, r->problem, &r->outputs));
    if (!array_set_bytes(&r->outputs))
        return success();
    TRY(ask_runner_for_inputs(QUESTION(kept_inputs, &order, NULL), r->problem, &r->inputs));
    TRY(judge_open(&r->judge, r->problem, r->reference,
                   (data_choice){PATTERN_SIGNED, random_bits(0, which), &r->inputs}, r->tolerance));
    lks_status status = judge_prepare(&r->judge);
    r->refused = status.code == LKS_ERROR_FAILED || status.code == LKS_ERROR_UNAVAILABLE;
    return status.code ? status : judge_outputs(&r->judge, &r->outputs, &r->seen);
}

lks_status review_kept_calls(kept_review *r)
{
    double start = clock_seconds();
    for (int i = 0; i < MOST_KEPT_CALLS && (i < 2 || clock_seconds() - start < quick_seconds); i++) {
        TRY(review_kept_call(r, i));
        if (review_failed(r))
            break;
    }
    return success();
}
