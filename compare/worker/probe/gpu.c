#include "compare/worker/probe/probe.h"

#include "common/backend.h"
#include "common/probes.h"
#include "common/samples.h"
#include "common/system.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_COPY = 1 << 10, LARGEST_COPY = 64 << 20, MOST_THREADS = 16 };

static void put_rate(json_t *object, const char *key, double rate)
{
    if (rate > 0)
        put(object, key, json_figure(rate));
}

static lks_status probe_rates(json_t *cuda, json_t *ceilings)
{
    gpu_rates r;
    TRY(probe_gpu_rates(&r));
    put(cuda, "memory", json_pack("{sf sf sf}", "read", r.read, "write", r.write, "copy", r.copy));
    put(cuda, "multiply_add", json_pack("{sf sf}", "f32", r.fma_f32, "f64", r.fma_f64));
    json_t *products = object_at(cuda, "products"), *flops = object_at(ceilings, "flops");
    put_rate(products, "f64", r.product_f64);
    put_rate(products, "tf32", r.product_tf32);
    put_rate(products, "f16", r.product_f16);
    put_rate(products, "bf16", r.product_bf16);
    put_rate(object_at(cuda, "integer_products"), "i8", r.product_i8);
    put_rate(ceilings, "bandwidth", fmax(fmax(r.read, r.write), r.copy));
    put_rate(flops, "f32", r.fma_f32);
    json_object_update(flops, products);
    put_rate(flops, "f64", fmax(r.fma_f64, r.product_f64));
    return success();
}

/* One copy and its wait, as a program meets it. */
static lks_status time_copy(device_copy copy, json_t *row, const char *key)
{
    samples s = {0};
    for (double begun = clock_seconds(); !samples_enough(&s, clock_seconds() - begun, 0.005);) {
        double start = clock_seconds();
        gpu_backend()->device()->copy(copy);
        TRY(gpu_backend()->device()->wait());
        s.at[s.count++] = clock_seconds() - start;
    }
    put_rate(row, key, (double)copy.width / samples_median(&s));
    return success();
}

static lks_status time_sizes(void *on_gpu, void *pinned, void *pageable, json_t *rows)
{
    memset(pinned, 1, LARGEST_COPY);
    memset(pageable, 1, LARGEST_COPY);
    for (size_t bytes = SMALLEST_COPY; bytes <= LARGEST_COPY; bytes *= 4) {
        json_t *row = json_pack("{sI}", "bytes", (json_int_t)bytes);
        push(rows, row);
        TRY(time_copy(flat_copy(on_gpu, pinned, bytes), row, "upload"));
        TRY(time_copy(flat_copy(pinned, on_gpu, bytes), row, "download"));
        TRY(time_copy(flat_copy(on_gpu, pageable, bytes), row, "pageable_upload"));
        TRY(time_copy(flat_copy(pageable, on_gpu, bytes), row, "pageable_download"));
    }
    return success();
}

static lks_status probe_transfers(json_t *cuda)
{
    const device *d = gpu_backend()->device();
    device_region region;
    TRY(d->map(LARGEST_COPY, &region));
    void *pinned = NULL, *pageable = zeroed(LARGEST_COPY, 1);
    lks_status status = d->pin(LARGEST_COPY, &pinned);
    if (!status.code) {
        status = time_sizes(region.base, pinned, pageable, list_at(cuda, "transfers"));
        d->unpin(pinned);
    }
    free(pageable);
    d->unmap(region);
    return status;
}

static lks_status probe_links(json_t *cuda, json_t *ceilings)
{
    link_rates r;
    gpu_facts facts;
    TRY(gpu_backend()->describe(&facts));
    TRY(probe_gpu_links(LARGEST_COPY, &r));
    for (int i = 0; i < r.count; i++)
        push(list_at(cuda, "links"), json_pack("{sf sf}", "upload", r.upload[i], "download", r.download[i]));
    put(cuda, "all_links", json_pack("{sf sf}", "upload", r.all_upload, "download", r.all_download));
    put_rate(cuda, "both_ways", r.both_ways);
    put(cuda, "copy_engines", json_integer(facts.copy_engines));
    put_rate(ceilings, "upload", r.upload[0]);
    put_rate(ceilings, "download", r.download[0]);
    return success();
}

static lks_status add_launch_costs(int threads, json_t *row)
{
    launch_costs costs;
    TRY(probe_gpu_launches(threads, &costs));
    put(row, "stream_seconds", json_figure(costs.in_stream));
    put(row, "graph_seconds", json_figure(costs.in_graph));
    return success();
}

/* The links come last, since they open the other GPUs. */
lks_status probe_gpu(json_t *probe)
{
    TRY(gpu_backend()->device()->open());
    json_t *cuda = object_at(probe, "cuda"), *ceilings = object_at(object_at(probe, "ceilings"), "cuda");
    TRY(probe_rates(cuda, ceilings));
    TRY(probe_transfers(cuda));
    for (int threads = 1, most = LESSER(omp_get_num_procs(), MOST_THREADS); threads <= most;
         threads = next_count(threads, most)) {
        json_t *row = json_pack("{si}", "threads", threads);
        push(list_at(cuda, "launches"), row);
        TRY(add_launch_costs(threads, row));
    }
    return probe_links(cuda, ceilings);
}

char *first_gpus(const char *visible, int count)
{
    char *list = text_of("%s", "");
    for (int i = 0; i < count && (!visible || *visible); i++) {
        if (!visible) {
            text_join(&list, ",", "%d", i);
            continue;
        }
        int length = (int)strcspn(visible, ",");
        text_join(&list, ",", "%.*s", length, visible);
        visible += length + (visible[length] == ',');
    }
    return list;
}

lks_status probe_visible_gpus(int count, json_t *entry)
{
    char *list = first_gpus(getenv("CUDA_VISIBLE_DEVICES"), count);
    setenv("CUDA_VISIBLE_DEVICES", list, 1);
    free(list);
    double start = clock_seconds();
    TRY(probe_gpu_open_all());
    put(entry, "gpus", json_integer(count));
    put(entry, "start_seconds", json_figure(clock_seconds() - start));
    return add_launch_costs(1, entry);
}
