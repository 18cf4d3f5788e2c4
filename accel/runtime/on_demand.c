/* Loads cuBLAS and cuFFT when they are first needed. on_demand.s stands in for their functions. */
#include "common/device.h"

#include "common/status.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUOTED(number) #number
#define LIBRARY(name, major)                                                                                 \
    {                                                                                                        \
        name, "lib" name ".so." QUOTED(major)                                                                \
    }

static const struct library {
    const char *prefix, *file;
} libraries[] = {LIBRARY("cublasLt", CUBLAS_VER_MAJOR), LIBRARY("cublas", CUBLAS_VER_MAJOR),
                 LIBRARY("cufft", CUFFT_VER_MAJOR)};

static void *load(const struct library *library)
{
    return dlopen(library->file, RTLD_LAZY | RTLD_GLOBAL);
}

/* A call in progress has no way to fail, so this ends the process as the loader would have. */
void *find_library_function(const char *name)
{
    const struct library *library = libraries;
    while (library + 1 < libraries + COUNT_OF(libraries) &&
           strncmp(name, library->prefix, strlen(library->prefix)) != 0)
        library++;
    void *loaded = load(library), *function = loaded ? dlsym(loaded, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(127);
    }
    return function;
}

int load_cuda_libraries(void)
{
    int version = 0;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (!load(&libraries[i]))
            return 0;
    cublasGetVersion(NULL, &version);
    return version;
}
