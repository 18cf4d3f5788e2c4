/* CUPTI's activity records. A newer version of a record only adds fields at its end, so they are read through
 * the versions that CUDA 12.0 has too. */
#include "common/activity.h"

#include "accel/runtime/occupancy.h"
#include "common/system.h"
#include "common/text.h"

#if __has_include(<cupti.h>)

#include <cupti.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 16 << 20, BRIEF_NANOSECONDS = 2000 };

char *demangle(const char *name, char *buffer, size_t *length, int *status) __asm__("__cxa_demangle");

static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_MARKER, CUPTI_ACTIVITY_KIND_OVERHEAD};

static void *library;
static void (*listener)(const activity *);
static trace_scope traced;
static _Atomic int64_t lost;

#define CUPTI(function) ((__typeof__(&(function)))dlsym(library, #function))

/* "cudaMemcpyAsync_ptsz_v7000" is what its caller knows as cudaMemcpyAsync. Brief queries are left out: the
 * runtime makes hundreds of its own. */
static void read_api(const CUpti_ActivityAPI *r)
{
    const char *name = "an unknown call";
    bool runtime = r->kind == CUPTI_ACTIVITY_KIND_RUNTIME;
    CUPTI(cuptiGetCallbackName)
    (runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, r->cbid, &name);
    if (r->end - r->start < BRIEF_NANOSECONDS && strstr(name, "Get"))
        return;
    char plain[80];
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(name, "_"), name);
    listener(&(activity){ACTIVITY_API, plain, r->start, r->end, r->correlationId, .thread = r->threadId});
}

static void read_kernel(const CUpti_ActivityKernel9 *r)
{
    int status = 0;
    char *name = strncmp(r->name, "_Z", 2) == 0 ? demangle(r->name, NULL, NULL, &status) : NULL;
    activity a = {ACTIVITY_KERNEL, name ? name : r->name, r->start,
                  r->end,          r->correlationId,      .stream = r->streamId};
    a.launch = (launch_shape){.grid = {r->gridX, r->gridY, r->gridZ},
                              .block = {r->blockX, r->blockY, r->blockZ},
                              .registers = r->registersPerThread,
                              .shared_bytes = r->staticSharedMemory + r->dynamicSharedMemory,
                              .local_bytes = (int)r->localMemoryPerThread};
    if (traced == TRACE_ALL)
        occupancy_find(r->deviceId, &a.launch);
    listener(&a);
    free(name);
}

static const char *direction_of(int kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return "upload";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return "download";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return "host copy";
    default:
        return "device copy";
    }
}

static void read_copy(const CUpti_ActivityMemcpy5 *r)
{
    listener(&(activity){ACTIVITY_COPY, direction_of(r->copyKind), r->start, r->end, r->correlationId,
                         .stream = r->streamId, .bytes = r->bytes,
                         .pageable = r->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                                     r->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE});
}

static void read_peer_copy(const CUpti_ActivityMemcpyPtoP4 *r)
{
    listener(&(activity){ACTIVITY_COPY, "peer copy", r->start, r->end, r->correlationId,
                         .stream = r->streamId, .bytes = r->bytes});
}

static void read_fill(const CUpti_ActivityMemset4 *r)
{
    listener(&(activity){ACTIVITY_FILL, "fill", r->start, r->end, r->correlationId, .stream = r->streamId,
                         .bytes = r->bytes});
}

static void read_memory(const CUpti_ActivityMemory3 *r)
{
    bool host = r->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ||
                r->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    int64_t sign = r->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE ? -1 : 1;
    listener(&(activity){ACTIVITY_MEMORY, host ? "pinned" : "device", r->timestamp, r->timestamp,
                         r->correlationId, .bytes = sign * (int64_t)r->bytes});
}

static void read_range(const CUpti_ActivityMarker2 *r)
{
    if (r->flags & (CUPTI_ACTIVITY_FLAG_MARKER_START | CUPTI_ACTIVITY_FLAG_MARKER_END))
        listener(&(activity){
            r->flags & CUPTI_ACTIVITY_FLAG_MARKER_START ? ACTIVITY_RANGE_START : ACTIVITY_RANGE_END,
            r->name ? r->name : "", r->timestamp, r->timestamp, r->id, .thread = r->objectId.pt.threadId});
}

/* The later kinds have no name before CUDA 12.3. A full command buffer is a wait within a launch. */
static void read_overhead(const CUpti_ActivityOverhead *r)
{
    const int module_loading = 4 << 16, function_loading = 5 << 16, buffer_full = 6 << 16,
              kind = r->overheadKind;
    bool compiling = kind == CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER;
    bool loading = compiling || kind == module_loading || kind == function_loading;
    if (kind != buffer_full)
        listener(&(activity){loading ? ACTIVITY_LOADING : ACTIVITY_OVERHEAD,
                             compiling ? "compiling PTX"
                             : loading ? "loading code"
                                       : "the tracer",
                             r->start, r->end, .thread = r->objectId.pt.threadId});
}

static void read_record(const void *record)
{
    switch (((const CUpti_Activity *)record)->kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
        read_api(record);
        break;
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        read_kernel(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        read_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        read_peer_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        read_fill(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        read_memory(record);
        break;
    case CUPTI_ACTIVITY_KIND_MARKER:
        read_range(record);
        break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        read_overhead(record);
        break;
    default:
        break;
    }
}

static void give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t filled)
{
    (void)bytes;
    for (CUpti_Activity *r = NULL; CUPTI(cuptiActivityGetNextRecord)(buffer, filled, &r) == CUPTI_SUCCESS;)
        read_record(r);
    size_t dropped = 0;
    CUPTI(cuptiActivityGetNumDroppedRecords)(context, stream, &dropped);
    lost += (int64_t)dropped;
    free(buffer);
}

static uint64_t timestamp(void)
{
    return clock_nanoseconds();
}

static lks_status cupti_status(CUptiResult result)
{
    const char *name = "an unknown error";
    if (result == CUPTI_SUCCESS)
        return success();
    CUPTI(cuptiGetResultString)(result, &name);
    return failure(LKS_ERROR_UNAVAILABLE, "CUPTI can't trace here (%s); is another profiler attached?", name);
}

static lks_status load_library(void)
{
    char name[32];
    snprintf(name, sizeof name, "libcupti.so.%d", CUDA_VERSION / 1000);
    library = dlopen(name, RTLD_NOW);
    Dl_info where;
    if (!library || !dladdr(dlsym(library, "cuptiActivityEnable"), &where))
        return failure(LKS_ERROR_UNAVAILABLE,
                       "tracing a GPU needs %s, from the CUDA Toolkit; add its folder to LD_LIBRARY_PATH",
                       name);
    /* Each copy of NVTX in the process reads this at its first range. */
    setenv("NVTX_INJECTION64_PATH", where.dli_fname, 1);
    return success();
}

static lks_status attach(void)
{
    TRY(load_library());
    TRY(cupti_status(CUPTI(cuptiSetThreadIdType)(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM)));
    TRY(cupti_status(CUPTI(cuptiActivityRegisterTimestampCallback)(timestamp)));
    return cupti_status(CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, take_buffer));
}

static bool is_traced(CUpti_ActivityKind kind)
{
    return traced == TRACE_ALL || kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

lks_status activity_start(void (*hear)(const activity *), trace_scope scope)
{
    listener = hear;
    traced = scope;
    lost = 0;
    if (scope == TRACE_ALL)
        occupancy_prepare();
    TRY(attach());
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_traced(kinds[i]))
            TRY(cupti_status(CUPTI(cuptiActivityEnable)(kinds[i])));
    return success();
}

int64_t activity_stop(void)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_traced(kinds[i]))
            CUPTI(cuptiActivityDisable)(kinds[i]);
    CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return lost;
}

#else

lks_status activity_start(void (*hear)(const activity *), trace_scope scope)
{
    (void)hear, (void)scope;
    return failure(LKS_ERROR_UNAVAILABLE, "this Lockstep was built without cupti.h, and can't trace a GPU");
}

int64_t activity_stop(void)
{
    return 0;
}

#endif
