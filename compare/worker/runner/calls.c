#include "compare/worker/runner/calls.h"

#include "compare/worker/device/guards.h"
#include "compare/worker/device/room.h"
#include "compare/worker/runner/allocations.h"
#include "compare/worker/runner/soak.h"
#include "compare/worker/runner/unjoined_threads.h"
#include "compare/worker/timing/measure.h"

lks_status runner_open(runner *r, const lks_problem *p, call_report *report)
{
    *r = (runner){0};
    TRY(check_device_room(p));
    TRY(buffers_open(&r->buffers, p, p->variant));
    for (placement where = PLACE_GUARDED; where <= PLACE_FLUSH; where++)
        report->placements |= (int64_t)buffers_can_place(&r->buffers, where) << where;
    return success();
}

static lks_status look_again(variant_buffers *vb, const array_set *outputs, bool *changed)
{
    array_set settled = {0};
    lks_status status = buffers_fetch(vb, &settled);
    *changed = *changed || (!status.code && !array_sets_identical(outputs, &settled));
    array_set_free(&settled);
    return status;
}

static lks_status make_call(runner *r, const call_order *order, call_report *report, array_set *outputs)
{
    variant_buffers *vb = &r->buffers;
    vb->problem.call_kind = LKS_CALL_PLAIN;
    TRY(buffers_place(vb, (placement)order->where));
    TRY(buffers_load(vb, &r->inputs,
                     (poison){(int)order->output_poison, (int)order->guard_poison, (int)order->zeroed}));
    if (order->unjudged)
        return buffers_call(vb);
    int threads = count_threads();
    if (order->late) {
        TRY(buffers_call_late(vb, outputs, &report->changed_later));
    } else {
        TRY(call_watched(vb));
        TRY(find_write_beside_allocations(vb, &report->finding));
        TRY(buffers_fetch(vb, outputs));
    }
    if (!vb->device->queued && outwait_threads(threads))
        TRY(look_again(vb, outputs, &report->changed_later));
    return order->late ? success() : find_stray_write(vb, &report->finding);
}

lks_status runner_call(runner *r, const call_order *order, call_report *report, array_set *outputs)
{
    lks_status status = make_call(r, order, report, outputs);
    if (status.code == LKS_ERROR_UNAVAILABLE) /* its set-up may have declined this layout */
        r->buffers.placed = 0;
    return status;
}

static lks_status load_plainly(runner *r)
{
    r->buffers.problem.call_kind = LKS_CALL_TIMED;
    TRY(buffers_place(&r->buffers, PLACE_GUARDED));
    return buffers_load(&r->buffers, &r->inputs, (poison){.outputs = 1, .guards = 1});
}

lks_status runner_soak(runner *r, call_report *report)
{
    TRY(load_plainly(r));
    return soak(&r->buffers, &report->finding);
}

lks_status runner_time(runner *r, const timing_order *order, call_report *report)
{
    timed_calls calls;
    TRY(load_plainly(r));
    report->timing = zeroed(1, sizeof *report->timing);
    report->timing->unaltered = order->unaltered;
    lks_status status = timed_open(&calls, &r->buffers, &r->inputs, order);
    if (!status.code)
        status = measure(&calls, report->timing);
    if (!status.code)
        status = timed_finish(&calls, &r->inputs);
    timed_close(&calls);
    return status;
}

lks_status runner_close(runner *r)
{
    lks_status status = buffers_close(&r->buffers);
    array_set_free(&r->inputs);
    forget_kept_calls();
    return status;
}

void runner_report(const runner *r, lks_status status, call_report *report)
{
    const lks_problem *p = &r->buffers.problem;
    report->failure = (refusal){status.code, status.code ? text_copy(status.message) : NULL};
    report->faulted = r->buffers.faulted;
    report->bad_address = report->faulted && p->variant->backend->last_fault &&
                          p->variant->backend->last_fault() == FAULT_BAD_ADDRESS;
    report->in_launch = status.code && p->launch_refused;
}
