#include "compare/worker/model/offload.h"

#include <dlfcn.h>
#include <omp.h>

/* What GCC passes for a region whose `if` is false, and for one that names no device. */
enum { HOST_FALLBACK = -2, DEFAULT_DEVICE = -1 };

typedef void target_fn(int number, void (*region)(void *), size_t count, void **addresses, size_t *sizes,
                       unsigned short *kinds, unsigned flags, void **depend, void **arguments);
typedef void image_fn(unsigned version, const void *table, int kind, const void *image);

LKS_API target_fn GOMP_target_ext;
LKS_API image_fn GOMP_offload_register_ver;

static bool has_device_code;
static const char *_Atomic ran_on_host; /* why */

void GOMP_offload_register_ver(unsigned version, const void *table, int kind, const void *image)
{
    image_fn *real = dlsym(RTLD_NEXT, __func__);
    has_device_code = true;
    real(version, table, kind, image);
}

static const char *why_on_host(int number)
{
    if (!has_device_code)
        return "the compiler made no code for a device (see its -foffload)";
    if (omp_get_num_devices() == 0)
        return "OpenMP found no device";
    number = number == DEFAULT_DEVICE ? omp_get_default_device() : number;
    return number <= HOST_FALLBACK || number >= omp_get_num_devices()
               ? "its `if` or its device number chose the host"
               : NULL;
}

void GOMP_target_ext(int number, void (*region)(void *), size_t count, void **addresses, size_t *sizes,
                     unsigned short *kinds, unsigned flags, void **depend, void **arguments)
{
    static target_fn *_Atomic real;
    if (!real)
        real = dlsym(RTLD_NEXT, __func__);
    const char *why = why_on_host(number);
    if (why)
        ran_on_host = why;
    real(number, region, count, addresses, sizes, kinds, flags, depend, arguments);
}

/* A plain check prints no notes, so it is also said aloud, once. */
void report_host_fallback(lks_problem *p)
{
    static const lks_variant *_Atomic warned_of;
    const char *why = ran_on_host;
    if (!why)
        return;
    ran_on_host = NULL;
    lks_note(p, "%s/%s ran an OpenMP target region on the host", p->of->name, p->variant->name);
    if (warned_of != p->variant)
        fprintf(stderr, "warning: an OpenMP target region of %s/%s ran on the host: %s\n", p->of->name,
                p->variant->name, why);
    warned_of = p->variant;
}
