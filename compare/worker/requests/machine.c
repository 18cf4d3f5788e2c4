/* What a reader must know of this machine to trust its figures. */
#include "compare/worker/requests/worker.h"

#include "common/backend.h"
#include "common/system.h"

#include <cblas.h>
#include <dlfcn.h>
#include <fftw3.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As ranges: "0-7,16-23". */
static char *affinity(void)
{
    char *list = system_file_field("/proc/self/status", "Cpus_allowed_list");
    cpu_set_t allowed;
    char *text = list && *list ? text_copy(list)
                 : sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? text_of("%d cores", CPU_COUNT(&allowed))
                     : NULL;
    free(list);
    return text;
}

static const char *better_kernel(const char *kernel)
{
#ifdef __x86_64__
    bool wide = strcasestr("SkylakeX Cooperlake SapphireRapids", kernel);
    if (!wide && __builtin_cpu_supports("avx512vl") && __builtin_cpu_is("intel"))
        return "SkylakeX";
    if (!wide && !strcasestr("Haswell Zen Excavator", kernel) && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return "Haswell";
#endif
    (void)kernel;
    return NULL;
}

/* Debian keeps each build in a folder of its own, and links to the one that is chosen. */
static char *openmp_build_advice(void)
{
    Dl_info where;
    char *path =
        dladdr(dlsym(RTLD_DEFAULT, "openblas_get_parallel"), &where) ? realpath(where.dli_fname, NULL) : NULL;
    char *folder = path ? strstr(path, "/openblas-pthread/") : NULL,
         *advice = text_of("install its OpenMP build");
    if (folder) {
        *folder = '\0';
        char *other = text_of("%s/openblas-openmp/libopenblas.so.0", path);
        if (access(other, F_OK) == 0)
            text_replace(
                &advice,
                "its OpenMP build is installed, so run sudo update-alternatives --set libopenblas.so.0-%s %s",
                strrchr(path, '/') ? strrchr(path, '/') + 1 : "", other);
        free(other);
    }
    free(path);
    return advice;
}

static void describe_host(machine *m)
{
    static const char *const threading[] = {"serial", "pthreads", "openmp"};
    char *name = system_file_field("/proc/cpuinfo", "model name");
    int cores = (int)sysconf(_SC_NPROCESSORS_ONLN), threads = omp_get_max_threads(),
        usable = omp_get_num_procs();
    int pool = openblas_get_parallel(), blas_threads = openblas_get_num_threads();
    const char *kernel = openblas_get_corename();
    m->cpu = (cpu_info){name ? name : text_of("unknown"), cores, threads, affinity()};
    m->openblas = (blas_info){text_copy(kernel), text_copy(threading[pool % 3]), blas_threads,
                              text_copy(openblas_get_config()), text_copy(better_kernel(kernel))};

    text_list *warnings = &m->warnings;
    if (LESSER(threads, usable) == 1 && cores > 1)
        texts_addf(warnings,
                   "the CPU baseline runs on one thread of %d: see OMP_NUM_THREADS, and mpirun's --bind-to",
                   cores);
    else if (threads > usable)
        texts_addf(warnings, "the CPU baseline has %d threads fighting over %d cores: see OMP_NUM_THREADS",
                   threads, usable);
    if (blas_threads == 1 && threads > 1)
        texts_addf(warnings, "OpenBLAS runs on one thread where OpenMP has %d: see OPENBLAS_NUM_THREADS",
                   threads);
    char *advice = pool == 1 && blas_threads > 1 && threads > 1 ? openmp_build_advice() : NULL;
    if (advice)
        texts_addf(warnings, "OpenBLAS has a thread pool of its own, which fights OpenMP's: %s", advice);
    free(advice);
    if (better_kernel(kernel))
        texts_addf(warnings, "OpenBLAS uses its %s kernel, but this CPU could run OPENBLAS_CORETYPE=%s",
                   kernel, better_kernel(kernel));
}

static void describe_device(machine *m)
{
    gpu_facts g;
    lks_status status = gpu_backend()->describe(&g);
    if (status.code) {
        m->no_gpu = text_copy(status.message);
        return;
    }
    gpu_info gpu = {text_copy(g.name),
                    text_of("%d.%d", g.major, g.minor),
                    g.count,
                    g.multiprocessors,
                    g.clock_mhz,
                    g.memory_clock_mhz,
                    g.bus_bits,
                    (int64_t)g.l2_bytes,
                    (int64_t)g.memory_bytes,
                    g.copy_engines};
    m->gpu = BOXED(gpu);
    m->driver = text_of("%d.%d", g.driver / 1000, g.driver % 1000 / 10);
    LIST_ADD(m->libraries, (named_value){.name = text_of("cudart"),
                                         .text = text_of("%d.%d", g.runtime / 1000, g.runtime % 1000 / 10)});
    int cublas = gpu_backend()->load_libraries();
    LIST_ADD(m->libraries,
             (named_value){.name = text_of("cublas"),
                           .text = text_of("%d.%d.%d", cublas / 10000, cublas / 100 % 100, cublas % 100)});
}

static lks_status answer_machine(const nothing *request, machine *reply)
{
    (void)request;
    describe_host(reply);
    describe_device(reply);
    values_set_text(&reply->libraries, "fftw", fftw_version);
    reply->compiler = text_copy(__VERSION__);
    reply->flags = text_copy(BUILD_FLAGS);
    return success();
}
REQUEST(machine, answer_machine);

static lks_status answer_try_gpu(const nothing *request, nothing *reply)
{
    (void)request, (void)reply;
    return gpu_backend()->device()->open();
}
REQUEST(try_gpu, answer_try_gpu);
