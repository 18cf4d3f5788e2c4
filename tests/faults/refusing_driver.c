/* Preloaded, it has the CUDA driver's functions whose names start with $REFUSE return the error $WITH. The
 * runtime asks dlsym for cuGetProcAddress, and asks that for the rest. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int (*driver_lookup)(const char *, void **, int, uint64_t, void *);

static int refuse(void)
{
    const char *code = getenv("WITH");
    return code ? (int)strtol(code, NULL, 10) : 0;
}

static int lookup(const char *name, void **function, int version, uint64_t flags, void *status)
{
    const char *refused = getenv("REFUSE");
    int code = driver_lookup(name, function, version, flags, status);
    if (*function == (void *)driver_lookup)
        *function = (void *)lookup;
    else if (refused && strncmp(name, refused, strlen(refused)) == 0)
        *function = (void *)refuse;
    return code;
}

void *dlsym(void *handle, const char *name)
{
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    if (strcmp(name, "cuGetProcAddress_v2") != 0)
        return real(handle, name);
    driver_lookup = real(handle, name);
    return driver_lookup ? (void *)lookup : NULL;
}
