#include "compare/worker/check/time_problem.h"

#include "common/random.h"
#include "compare/worker/causes/from_timing.h"
#include "compare/worker/timing/fresh_inputs.h"
#include "compare/worker/timing/kept_calls.h"

static lks_status order_timing(problem_check *e, const trial *afterwards, timing_order *order)
{
    array_set inputs = {0};
    timing_free(e->reply->result.timing);
    e->reply->result.timing = NULL;
    announce_variant(e, afterwards, NULL);
    lks_status status = make_base_inputs(&e->problem, order, &inputs);
    if (!status.code)
        status = direct_runner(e, &time_exchange, order, &inputs, NULL);
    array_set_free(&inputs);
    return status;
}

/* An ordinary call on the same inputs tells a variant that cheats from one that can't take them. */
static lks_status is_wrong_untimed(problem_check *e, kept_review *r, bool *wrong)
{
    call_record call = {.conditions = {.where = PLACE_GUARDED, .poisoned = {.outputs = 1, .guards = 1}}};
    call_order order = order_for(&call.conditions);
    announce_variant(e, NULL, NULL);
    lks_status status = direct_runner(e, &call_exchange, &order, &r->inputs, &call);
    if (!status.code && !e->finding)
        status = judge_outputs(&r->judge, &call.outputs, &call.seen);
    *wrong = fails(&call);
    array_set_free(&call.outputs);
    return status;
}

/* `e->previous` is the answer to the last trial, and so with a user's file to every trial. */
static lks_status explain(problem_check *e, kept_review *r, bool *inputs_at_fault)
{
    bool stale = array_sets_identical(&r->outputs, &e->previous), always = false;
    TRY(is_wrong_untimed(e, r, &always));
    *inputs_at_fault = always && !stale;
    if (!e->finding)
        e->finding = explain_timed_call(&e->problem, &r->seen,
                                        stale    ? EARLIER_ANSWER
                                        : always ? WRONG_UNTIMED
                                                 : RIGHT_UNTIMED);
    return success();
}

static lks_status time_and_judge(problem_check *e, const trial *afterwards, timing_order *order,
                                 bool *inputs_at_fault)
{
    lks_status status = order_timing(e, afterwards, order);
    *inputs_at_fault =
        (status.code == LKS_ERROR_FAILED || status.code == LKS_ERROR_UNAVAILABLE) && !e->reply->poisoned;
    TRY(status);
    TRY(run_trial(e, afterwards));
    if (e->finding || is_reference(e->problem.variant))
        return success();
    kept_review r = {
        .problem = &e->problem, .reference = &e->reference, .tolerance = e->request->subject.tolerance};
    e->listener->announce(&(announcement){.in_reference = true});
    status = review_kept_calls(&r);
    e->in_reference = status.code;
    *inputs_at_fault = r.refused;
    if (!status.code && review_failed(&r))
        status = explain(e, &r, inputs_at_fault);
    review_close(&r);
    return status;
}

/* An altered input may break a precondition that the case has not declared. That is no fault of the variant,
 * which is then timed again without. */
lks_status time_problem(problem_check *e, const trial *afterwards)
{
    bool inputs_at_fault = false;
    timing_order order = {.seed = (int64_t)(random_bits(~e->seed, 2) >> 12), .warm = e->request->mode.warm};
    lks_status status = time_and_judge(e, afterwards, &order, &inputs_at_fault);
    if (!inputs_at_fault || !alters_inputs(&e->problem, &order))
        return status;
    finding_free(e->finding);
    e->finding = NULL;
    e->in_reference = false;
    order.seed++;
    order.unaltered = true;
    return time_and_judge(e, afterwards, &order, &inputs_at_fault);
}
