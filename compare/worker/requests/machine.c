/* What a reader must know of this machine to trust its figures. */
#include "compare/worker/requests/worker.h"

#include "common/device.h"
#include "common/system.h"

#include <cblas.h>
#include <fftw3.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As ranges: "0-7,16-23". */
static json_t *affinity(void)
{
    char *list = system_file_field("/proc/self/status", "Cpus_allowed_list");
    cpu_set_t allowed;
    json_t *text = list && *list ? json_text("%s", list)
                   : sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? json_text("%d cores", CPU_COUNT(&allowed))
                       : json_null();
    free(list);
    return text;
}

static const char *kernel_lag(const char *kernel)
{
#ifdef __x86_64__
    bool wide = strcasestr("SkylakeX Cooperlake SapphireRapids", kernel);
    if (!wide && __builtin_cpu_supports("avx512vl") && __builtin_cpu_is("intel"))
        return "this CPU has AVX-512; OPENBLAS_CORETYPE=SkylakeX would use it";
    if (!wide && !strcasestr("Haswell Zen Excavator", kernel) && __builtin_cpu_supports("avx2"))
        return "this CPU has AVX2; OPENBLAS_CORETYPE=Haswell would use it";
#endif
    (void)kernel;
    return NULL;
}

static void describe_host(json_t *machine)
{
    static const char *const threading[] = {"serial", "pthreads", "openmp"};
    char *name = system_file_field("/proc/cpuinfo", "model name");
    int cores = (int)sysconf(_SC_NPROCESSORS_ONLN), threads = omp_get_max_threads(),
        usable = omp_get_num_procs();
    int pool = openblas_get_parallel(), blas_threads = openblas_get_num_threads();
    const char *kernel = openblas_get_corename();
    put(machine, "cpu",
        json_pack("{so si si so}", "name", json_text("%s", name ? name : "unknown"), "cores", cores,
                  "threads", threads, "affinity", affinity()));
    put(machine, "openblas",
        json_pack("{ss ss si ss}", "kernel", kernel, "threading", threading[pool % 3], "threads",
                  blas_threads, "config", openblas_get_config()));
    free(name);

    json_t *warnings = list_at(machine, "warnings");
    if (LESSER(threads, usable) == 1 && cores > 1)
        push(warnings,
             json_text(
                 "the CPU baseline runs on one thread of %d: see OMP_NUM_THREADS, and mpirun's --bind-to",
                 cores));
    else if (threads > usable)
        push(warnings,
             json_text("the CPU baseline has %d threads fighting over %d cores: see OMP_NUM_THREADS", threads,
                       usable));
    if (blas_threads == 1 && threads > 1)
        push(warnings,
             json_text("OpenBLAS runs on one thread where OpenMP has %d: see OPENBLAS_NUM_THREADS", threads));
    else if (pool == 1 && threads > 1)
        push(warnings,
             json_string(
                 "OpenBLAS has a thread pool of its own, which fights OpenMP's: install its OpenMP build"));
    if (kernel_lag(kernel))
        push(warnings, json_text("OpenBLAS uses its %s kernel, but %s", kernel, kernel_lag(kernel)));
}

static json_t *cuda_version(int version)
{
    return json_text("%d.%d", version / 1000, version % 1000 / 10);
}

static void describe_device(json_t *machine)
{
    gpu_facts g;
    lks_status status = describe_gpu(&g);
    if (status.code) {
        put(machine, "gpu", json_null());
        put(machine, "no_gpu", json_text("%s", status.message));
        return;
    }
    put(machine, "gpu",
        json_pack("{so si so si si si si sI sI si}", "name", json_text("%s", g.name), "count", g.count,
                  "capability", json_text("%d.%d", g.major, g.minor), "sms", g.multiprocessors, "clock_mhz",
                  g.clock_mhz, "memory_clock_mhz", g.memory_clock_mhz, "bus_bits", g.bus_bits, "l2_bytes",
                  (json_int_t)g.l2_bytes, "memory_bytes", (json_int_t)g.memory_bytes, "copy_engines",
                  g.copy_engines));
    put(machine, "driver", cuda_version(g.driver));
    put(object_at(machine, "libraries"), "cudart", cuda_version(g.runtime));
    put(object_at(machine, "libraries"), "cublas",
        json_text("%d.%d.%d", g.cublas / 10000, g.cublas / 100 % 100, g.cublas % 100));
}

static lks_status answer_machine(const json_t *request, json_t *reply)
{
    (void)request;
    describe_host(reply);
    describe_device(reply);
    put(object_at(reply, "libraries"), "fftw", json_text("%s", fftw_version));

    put(reply, "compiler", json_text("%s", __VERSION__));
    put(reply, "flags", json_text("%s", BUILD_FLAGS));
    return success();
}
REQUEST("machine", answer_machine);
