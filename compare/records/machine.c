#include "compare/records/machine.h"

#define RECORD cpu_info
SCHEMA(FIELD(name, 0), FIELD(cores, 0), FIELD(threads, 0), FIELD(affinity, 0));
#undef RECORD

#define RECORD blas_info
SCHEMA(FIELD(kernel, 0), FIELD(threading, 0), FIELD(threads, 0), FIELD(config, 0), FIELD(better_kernel, 0));
#undef RECORD

#define RECORD gpu_info
SCHEMA(FIELD(name, 0), FIELD(count, 0), FIELD(capability, 0), FIELD(sms, ALWAYS), FIELD(clock_mhz, ALWAYS),
       FIELD(memory_clock_mhz, ALWAYS), FIELD(bus_bits, ALWAYS), FIELD(l2_bytes, ALWAYS),
       FIELD(memory_bytes, ALWAYS), FIELD(copy_engines, ALWAYS));
#undef RECORD

#define RECORD roof
SCHEMA(FIELD(flops, 0), FIELD(bandwidth, 0), FIELD(upload, 0), FIELD(download, 0));
#undef RECORD

#define RECORD ceilings
SCHEMA(PART(host, roof, POINTER), PART(cuda, roof, POINTER), FIELD(date, 0));
#undef RECORD

#define RECORD machine
SCHEMA(PART(cpu, cpu_info, 0), PART(openblas, blas_info, 0), FIELD(warnings, ALWAYS),
       PART(gpu, gpu_info, POINTER | ALWAYS), FIELD(no_gpu, 0), FIELD(driver, 0), FIELD(libraries, 0),
       FIELD(compiler, 0), FIELD(flags, 0), PART(ceilings, ceilings, POINTER));
#undef RECORD

#define RECORD shard_info
SCHEMA(FIELD(index, ALWAYS), FIELD(count, 0), FIELD(group, 0), FIELD(first_task, 0), FIELD(task_step, 0));
#undef RECORD

#define RECORD run_digests
SCHEMA(FIELD(code, 0), FIELD(binaries, 0), FIELD(data, 0));
#undef RECORD

#define RECORD run_start
SCHEMA(FIELD(format, 0), FIELD(command, 0), FIELD(seed, ALWAYS), FIELD(version, 0), FIELD(date, 0),
       PART(machine, machine, FLAT), FIELD(work, 0), PART(shard, shard_info, POINTER),
       PART(digests, run_digests, 0), FIELD(defaults, 0));
#undef RECORD

#define RECORD run_end
SCHEMA(FIELD(status, ALWAYS), FIELD(showed_nothing, 0));
#undef RECORD

const roof *roof_of(const ceilings *c, const char *backend)
{
    return !c ? NULL : text_is(backend, "host") ? c->host : text_is(backend, "cuda") ? c->cuda : NULL;
}

static bool differ(const char *a, const char *b)
{
    return !text_is(or_empty(a), or_empty(b));
}

/* Plug-ins are built for the machine at hand, so binaries differ rightly between two models of it. */
const char *what_differs(const run_start *a, const run_start *b)
{
    const machine *x = &a->machine, *y = &b->machine;
    bool alike =
        !differ(x->cpu.name, y->cpu.name) && !differ(x->gpu ? x->gpu->name : "", y->gpu ? y->gpu->name : "");
    if (differ(a->digests.code, b->digests.code) ||
        (alike && differ(a->digests.binaries, b->digests.binaries)))
        return "other code";
    return differ(a->digests.data, b->digests.data) ? "other input files" : NULL;
}
