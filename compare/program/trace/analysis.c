#include "compare/program/trace/analysis.h"

#include <stdlib.h>
#include <string.h>

static bool has_any(const char *name, const char *const *words)
{
    for (; *words; words++)
        if (strstr(name, *words))
            return true;
    return false;
}

/* By name, so that the runtime's calls and the driver's are classed alike. An "asynchronous" copy still holds
 * the host when its other end is pageable, unless it is a small upload. */
call_class class_of_call(const event *call)
{
    static const char *const allocates[] = {
        "Malloc",     "Alloc",        "Free",        "HostRegister",  "HostUnregister",   "MemCreate",
        "MemRelease", "MemMap",       "MemUnmap",    "MemSetAccess",  "StreamCreate",     "StreamDestroy",
        "ModuleLoad", "ModuleUnload", "LibraryLoad", "LibraryUnload", "GraphInstantiate", NULL};
    if (has_any(call->name, allocates))
        return CALL_ALLOCATES;
    const event *copy = call->queued && strstr(call->name, "Memcpy") ? call->queued : NULL;
    bool staged = copy && get_flag(copy->fields, "pageable") &&
                  (!text_is(copy->name, "upload") || get_integer(copy->fields, "bytes") > 65536);
    bool holds = staged || (copy && !strstr(call->name, "Async") && !text_is(copy->name, "device copy"));
    return holds || strstr(call->name, "Synchronize") ? CALL_WAITS : CALL_OTHER;
}

typedef struct {
    double value;
    size_t place;
    json_t *row;
} ranked;

static int by_rank(const void *a, const void *b)
{
    const ranked *x = a, *y = b;
    return x->value != y->value ? (x->value < y->value) - (x->value > y->value)
                                : (x->place > y->place) - (x->place < y->place);
}

void sort_by(json_t *list, const char *key)
{
    size_t count = json_array_size(list);
    ranked *rows = zeroed(count + 1, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_incref(json_array_get(list, i));
        rows[i] = (ranked){json_number_value(json_object_get(row, key)), i, row};
    }
    qsort(rows, count, sizeof *rows, by_rank);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(list, i, rows[i].row);
    free(rows);
}

void add_finding(json_t *trace, const char *kind, double lost, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    push(list_at(trace, "findings"), json_pack("{ss so so}", "kind", kind, "lost_seconds",
                                               json_figure(GREATER(lost, 0)), "text", json_text("%s", text)));
}

lks_status trace_analyse(json_t *trace)
{
    timeline call;
    if (!timeline_open(&call, trace, "call"))
        return bad_input("the trace of %.100s/%.100s holds no call", get_text(trace, "case"),
                         get_text(trace, "variant"));
    json_t *summary = summarise_call(&call);
    put(summary, "memory", summarise_memory(trace));
    put(trace, "summary", summary);
    put(trace, "findings", json_array());
    if (call.stretch_count)
        find_on_device(trace, &call);
    find_around_call(trace);
    sort_by(list_at(trace, "findings"), "lost_seconds");
    timeline_close(&call);
    return success();
}
