/* The measurements of `lockstep probe` that need CUDA. Rates are per second. Open cuda_device first. */
#ifndef COMMON_PROBES_H
#define COMMON_PROBES_H

#include <lockstep/types.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_PROBED_GPUS = 64 };

/* 1, 2, 4 and so on, ending on `most`; the next after that is above it. */
static inline int next_count(int count, int most)
{
    return count < most && 2 * count > most ? most : 2 * count;
}

/* A product's rate is 0 where the GPU can't do it. */
typedef struct {
    double read, write, copy; /* a copy counts the bytes read and those written */
    double fma_f32, fma_f64;
    double product_f64, product_tf32, product_f16, product_bf16, product_i8;
} gpu_rates;

/* From and to pinned memory. */
typedef struct {
    int count;
    double upload[MAX_PROBED_GPUS], download[MAX_PROBED_GPUS]; /* each GPU alone */
    double all_upload, all_download;                           /* the sum, with all GPUs at once */
    double both_ways;                                          /* the sum, on the first GPU */
} link_rates;

/* Seconds for each empty kernel, from the first launch to the last one's end. */
typedef struct {
    double in_stream, in_graph;
} launch_costs;

lks_status probe_gpu_rates(gpu_rates *rates);
lks_status probe_gpu_links(size_t bytes, link_rates *rates);
/* All threads launch at once on the first GPU, each in a stream of its own. The costs are what each sees. */
lks_status probe_gpu_launches(int threads, launch_costs *costs);
/* Makes a context on every visible GPU. */
lks_status probe_gpu_open_all(void);

#ifdef __cplusplus
}
#endif

#endif
