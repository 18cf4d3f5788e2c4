#include "compare/worker/timing/recorder.h"

#include "common/system.h"
#include "compare/worker/model/model.h"
#include "tests/trace/findings.h"

#include <pthread.h>

Test(trace_recorder, kernel_names_lose_all_but_their_template_arguments)
{
    static const char *const names[][2] = {
        {"axpy(float const*, long)", "axpy"},
        {"void (anonymous namespace)::tile<float, (Mode)2>((anonymous namespace)::Plan)",
         "tile<float, (Mode)2>"},
        {"void a::b<c<(anonymous namespace)::d> >(int)", "a::b<c<d> >"},
        {"sm90_xmma_gemm", "sm90_xmma_gemm"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_assert_str_eq(until_the_end(kernel_short_name(names[i][0])), names[i][1]);
}

static void *stage_elsewhere(void *unused)
{
    lks_stage(NULL, "elsewhere");
    return unused;
}

Test(trace_recorder, each_thread_has_a_stage_of_its_own)
{
    recorder_span("stage", "too early", 0, json_object());
    ASSERT_OK(recorder_start(backend_find(LKS_HOST)));
    lks_stage(NULL, "first");
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, stage_elsewhere, NULL) == 0 && pthread_join(thread, NULL) == 0);
    int64_t between = clock_nanoseconds();
    lks_stage(NULL, "second");
    json_t *trace = json_object();
    recorder_stop(trace);
    const json_t *events = json_object_get(trace, "events"), *first = row_where(events, "name", "first");
    cr_assert_eq(json_array_size(events), 3);
    cr_assert_geq(get_integer(first, "end_ns"), between);
    cr_assert_eq(get_integer(first, "end_ns"), get_integer(row_where(events, "name", "second"), "start_ns"));
    cr_assert_neq(get_integer(first, "thread"),
                  get_integer(row_where(events, "name", "elsewhere"), "thread"));
    json_decref(trace);
}
