/* Tomography at full size, through the library: 2048^2 slices from 2048 angles on the device, and a stack of
 * them streamed from the host. At this size `lockstep sweep` spends nearly all its time in the CPU reference.
 */
#include "must.cuh"

#include <lockstep/tomography.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <vector>

namespace
{

constexpr int SIDE = 2048, PART = 4, PARTS = 32, LANES = 3;
constexpr size_t ELEMENTS = size_t(PART) * SIDE * SIDE, BYTES = ELEMENTS * sizeof(float);

using Choice = void (*)(lks_ct_options &);

lks_ct_cuda *plan_for(lks_ct_operation operation, int batch, Choice choose = nullptr)
{
    lks_ct_options options = {};
    options.size = sizeof options;
    options.batch = batch;
    options.side = options.angles = options.bins = SIDE;
    options.center = (SIDE - 1) / 2.0;
    options.operation = operation;
    if (choose)
        choose(options);
    lks_ct_cuda *plan = nullptr;
    must(lks_ct_cuda_create(&options, &plan));
    return plan;
}

/* The median of three, after one to warm up. */
template <class Work>
double seconds(Work work)
{
    double taken[4];
    for (double &one : taken) {
        auto start = std::chrono::steady_clock::now();
        work();
        must(cudaDeviceSynchronize());
        one = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(taken + 1, taken + 4);
    return taken[2];
}

/* One part of the stack on its way through. */
struct Lane {
    cudaStream_t stream;
    float *host_in, *in, *out, *host_out;
    lks_ct_cuda *plan;
};

enum { UPLOAD = 1, COMPUTE = 2, DOWNLOAD = 4, ALL = 7 };

void submit(const Lane &lane, int phases)
{
    if (phases & UPLOAD)
        must(cudaMemcpyAsync(lane.in, lane.host_in, BYTES, cudaMemcpyHostToDevice, lane.stream));
    if (phases & COMPUTE)
        must(lks_ct_cuda_run(lane.plan, lane.in, nullptr, lane.out, lane.stream));
    if (phases & DOWNLOAD)
        must(cudaMemcpyAsync(lane.host_out, lane.out, BYTES, cudaMemcpyDeviceToHost, lane.stream));
}

/* Milliseconds a slice. */
double push(const Lane *lanes, int count, int parts, int phases)
{
    return 1e3 / (parts * PART) * seconds([=] {
               for (int part = 0; part < parts; part++)
                   submit(lanes[part % count], phases);
           });
}

void time_on_the_device(const Lane &lane)
{
    const struct {
        const char *name;
        lks_ct_operation operation;
        Choice choose = nullptr;
    } rows[] = {{"back projection by texture", LKS_CT_BACKPROJECT,
                 [](lks_ct_options &o) { o.kernel = LKS_CT_KERNEL_TEXTURE; }},
                {"back projection", LKS_CT_BACKPROJECT},
                {"projection", LKS_CT_PROJECT},
                {"FBP", LKS_CT_FBP},
                {"FBP, weights=gaps", LKS_CT_FBP, [](lks_ct_options &o) { o.weights = LKS_CT_WEIGHTS_GAPS; }},
                {"FBP, padding=edge", LKS_CT_FBP, [](lks_ct_options &o) { o.padding = LKS_CT_PADDING_EDGE; }},
                {"FBP, bad_columns=mend", LKS_CT_FBP, [](lks_ct_options &o) { o.mend_columns = 1; }},
                {"FBP, rings=21", LKS_CT_FBP, [](lks_ct_options &o) { o.rings = 21; }},
                {"DFI", LKS_CT_DFI}};
    printf("%-28s%10s%12s\n", "ms a slice, on the device", "alone", "in a stack");
    for (const auto &row : rows) {
        double ms[2] = {};
        for (int batch : {1, PART}) {
            lks_ct_cuda *plan = plan_for(row.operation, batch, row.choose);
            ms[batch > 1] = 1e3 / batch * seconds([&] {
                                must(lks_ct_cuda_run(plan, lane.in, nullptr, lane.out, lane.stream));
                            });
            lks_ct_cuda_destroy(plan);
        }
        printf("%-28s%10.3f%12.3f\n", row.name, ms[0], ms[1]);
    }
}

void time_streamed(const char *name, lks_ct_operation operation, Lane *lanes)
{
    for (int i = 0; i < LANES; i++)
        lanes[i].plan = plan_for(operation, PART);
    std::vector<float> in(lanes->host_in, lanes->host_in + ELEMENTS), out(ELEMENTS);
    Lane pageable = {lanes->stream, in.data(), lanes->in, lanes->out, out.data(), lanes->plan};
    double before = push(&pageable, 1, 2, ALL), pinned = push(lanes, 1, 2, ALL);
    double compute = push(lanes, 1, 2, COMPUTE), up = push(lanes, 1, 4, UPLOAD),
           down = push(lanes, 1, 4, DOWNLOAD);
    double both = push(lanes, LANES, PARTS / 2, UPLOAD | DOWNLOAD);
    for (int i = 0; i < LANES; i++)
        must(cudaMemset(lanes[i].out, 0, BYTES));
    double after = push(lanes, LANES, PARTS, ALL);
    for (int i = 0; i < LANES; i++) {
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): bit for bit */
        require(memcmp(lanes[i].host_out, out.data(), BYTES) == 0, "the streamed slices differ");
        lks_ct_cuda_destroy(lanes[i].plan);
    }
    printf("%s, ms a slice: pageable %.3f, pinned %.3f, overlapped %.3f\n"
           "  alone: compute %.3f, upload %.3f, download %.3f, both copies at once %.3f\n"
           "  overlapped is %.0f%% of the slower of bus and compute\n",
           name, before, pinned, after, compute, up, down, both, 100 * std::max(both, compute) / after);
}

} // namespace

int main()
{
    Lane lanes[LANES] = {};
    for (Lane &lane : lanes) {
        must(cudaStreamCreate(&lane.stream));
        must(cudaMallocHost(&lane.host_in, BYTES));
        must(cudaMallocHost(&lane.host_out, BYTES));
        must(cudaMalloc(&lane.in, BYTES));
        must(cudaMalloc(&lane.out, BYTES));
        srand48(1);
        std::generate_n(lane.host_in, ELEMENTS, drand48);
        submit(lane, UPLOAD);
    }
    time_on_the_device(lanes[0]);
    time_streamed("DFI", LKS_CT_DFI, lanes);
    time_streamed("FBP", LKS_CT_FBP, lanes);
}
