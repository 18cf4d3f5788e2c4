/* The host back end of common/device.h. Its queue is the calling thread. */
#include "common/device.h"
#include "common/system.h"
#include "common/text.h"
#include "compare/worker/device/host_vary.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { FENCE_BYTES = 4 << 20, CACHE_LINE = 64 };

/* AddressSanitizer replaces malloc, and keeps its own count. */
size_t sanitizer_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes") __attribute__((weak));

static double clock_started;

static void *no_stream(void)
{
    return NULL;
}

static lks_status map(size_t bytes, device_region *region)
{
    size_t page = sysconf(_SC_PAGESIZE), mapped = (bytes + page - 1) / page * page,
           whole = mapped + 2UL * FENCE_BYTES;
    char *start = mmap(NULL, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED && mprotect(start + FENCE_BYTES, mapped, PROT_READ | PROT_WRITE) != 0) {
        munmap(start, whole);
        start = MAP_FAILED;
    }
    if (start == MAP_FAILED)
        return failure(LKS_ERROR_MEMORY, "out of memory for a buffer of %s",
                       scaled_figure((double)bytes, "B").text);
    *region = (device_region){start + FENCE_BYTES, mapped};
    madvise(region->base, mapped, MADV_HUGEPAGE);
    return success();
}

static void unmap(device_region region)
{
    munmap(region.base - FENCE_BYTES, region.bytes + 2UL * FENCE_BYTES);
}

static lks_status pin(size_t bytes, void **memory)
{
    return (*memory = malloc(bytes)) ? success() : out_of_memory("a host buffer");
}

/* What malloc has handed out, and what has been mapped behind its back. */
static size_t memory_used(void)
{
    if (sanitizer_bytes)
        return sanitizer_bytes();
    char *pages = system_file_field("/proc/self/statm", "");
    size_t mapped = pages ? strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
    free(pages);
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + GREATER(mapped, heap.arena + heap.hblkhd) - heap.arena;
}

static void copy(device_copy c)
{
    for (size_t row = 0; row < c.rows; row++)
        memcpy((char *)c.to + row * c.to_pitch, (const char *)c.from + row * c.from_pitch, c.width);
}

static void fill(void *to, int byte, size_t bytes)
{
    memset(to, byte, bytes);
}

/* Line by line, since a server's last-level cache is too large to be swept for every sample. On one
 * thread, or OpenMP's would still be spinning when a variant with another pool of threads starts. */
static void evict(const device_region *regions, int count)
{
#ifdef __x86_64__
    static unsigned unused, features, known;
    if (!known)
        known = 1 + __get_cpuid_count(7, 0, &unused, &features, &unused, &unused);
#endif
    for (int i = 0; i < count; i++)

        for (size_t at = 0; at < regions[i].bytes; at += CACHE_LINE) {
#ifdef __x86_64__
            if (features & bit_CLFLUSHOPT)
                __asm__ volatile("clflushopt %0" : "+m"(regions[i].base[at]));
            else
                __asm__ volatile("clflush %0" : "+m"(regions[i].base[at]));
#elif defined(__aarch64__)
            __asm__ volatile("dc civac, %0" : : "r"(regions[i].base + at) : "memory");
#endif
        }
    __sync_synchronize();
}

static void delay(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
}

static void nothing(void)
{
}

static void start_clock(device_stopwatch stopwatch)
{
    (void)stopwatch;
    clock_started = clock_seconds();
}

static lks_status stop_clock(device_reading *reading)
{
    *reading = (device_reading){.seconds = clock_seconds() - clock_started};
    return success();
}

const device *host_device(void)
{
    static const device host = {.open = success,
                                .stream = no_stream,
                                .map = map,
                                .unmap = unmap,
                                .pin = pin,
                                .unpin = free,
                                .memory_free = host_memory_free,
                                .memory_used = memory_used,
                                .copy = copy,
                                .fill = fill,
                                .evict = evict,
                                .delay = delay,
                                .fork = nothing,
                                .join = nothing,
                                .wait = success,
                                .start_clock = start_clock,
                                .stop_clock = stop_clock,
                                .vary = host_vary};
    return &host;
}
