/* When the split product pays, its workspace, and its launches. */
#include "accel/gemm/split_plan.cuh"

#include "accel/gemm/skinny.cuh"
#include "accel/runtime/attributes.cuh"
#include "accel/runtime/stage.cuh"

#include <climits>
#include <cmath>

using namespace split;

namespace
{

/* The split costs a term up to 8 u, and a slice's truncations up to 20 u more. Float32's bound of (k + 3) u
 * has room for that only in a long sum. */
const int64_t shortest_split = 64;
/* A shorter sum leaves too little to divide. A block counts its part of k in 32 bits. */
const int64_t shortest_skinny = 512, longest_skinny = INT_MAX / 2;

int64_t parts(int64_t size, int64_t part)
{
    return (size - 1) / part + 1;
}

bool splits(const lks_gemm_options &o)
{
    return o.k >= shortest_split && float(o.alpha) != 0 && std::isfinite(float(o.alpha));
}

/* The times here are microseconds, fitted to some thousands of shapes on an H100 SXM: the split's a little
 * high, and cuBLAS's at its best. Other architectures have other ratios of tensor to float32 throughput, and
 * on some the split loses at any size. */
double cublas_time(const lks_gemm_options &o, int multiprocessors)
{
    double outputs =
        32.0 * double(parts(o.m, 32)) * 32.0 * double(parts(o.n, 32)); /* it works in tiles too */
    return 7 + outputs * (4e-7 + 5.28e-6 * double(o.k) / multiprocessors);
}

double packed_time(const lks_gemm_options &o, int multiprocessors)
{
    double k = double(o.k), down = double(parts(o.m, TILE)), across = double(parts(o.n, TILE));
    double waves =
        std::ceil(2 * std::ceil(down / 2) * across / multiprocessors); /* rows of tiles go in pairs */
    return 12 + 4.5e-6 * (down + across) * TILE * k + waves * (5.5 + 0.0145 * k);
}

double skinny_time(const lks_gemm_options &o, int count, int multiprocessors)
{
    double blocks = double(parts(o.m, TILE)) * double(parts(o.n, TILE)) * count;
    double slices = double(parts(parts(o.k, DEPTH), count)),
           slice = LESSER(o.m, o.n) <= TILE / 2 ? 0.95 : 1.2;
    return 13 + std::ceil(blocks / multiprocessors) * (4 + slice * slices) + 0.03 * (blocks + count);
}

struct Choice {
    int skinny_parts; /* 0 to pack the operands */
    double time;
};

Choice fastest_on_hopper(const lks_gemm_options &o)
{
    int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
    Choice best = {0, packed_time(o, multiprocessors)};
    if (o.k < shortest_skinny || o.k > longest_skinny)
        return best;
    for (int count = 1; count <= multiprocessors; count++)
        if (double time = skinny_time(o, count, multiprocessors); time < best.time)
            best = {count, time};
    return best;
}

void bind(Operand *x, const void *data, int64_t ld)
{
    x->data = static_cast<const float *>(data);
    x->line_step = x->along_k ? ld : 1;
    x->k_step = x->along_k ? 1 : ld;
}

} // namespace

bool SplitPlan::wins(const lks_gemm_options &o)
{
    return o.type == LKS_F32 && splits(o) && on_hopper() &&
           fastest_on_hopper(o).time < cublas_time(o, device_attribute(cudaDevAttrMultiProcessorCount));
}

lks_status SplitPlan::prepare(const lks_gemm_options &o)
{
    Product &p = product;
    int64_t down = parts(o.m, TILE), across = parts(o.n, TILE);
    if (down > INT_MAX / TILE / across)
        return failure(LKS_ERROR_UNAVAILABLE, "the product has more tiles than a grid can hold");
    p.a.count = o.m;
    p.b.count = o.n;
    p.a.along_k = !o.transa;
    p.b.along_k = o.transb;
    p.a.panels = int(down);
    p.b.panels = int(across);
    p.alpha = float(o.alpha);
    p.beta = float(o.beta);
    p.k = p.alpha != 0 ? o.k : 0; /* as in BLAS, a and b are then not read */
    p.slices = parts(o.k, DEPTH);
    p.parts.count = 1;
    p.parts.length = p.slices * DEPTH;
    bool hopper = o.kernel != LKS_GEMM_KERNEL_SPLIT_PORTABLE && on_hopper();
    if (int count = hopper && splits(o) ? fastest_on_hopper(o).skinny_parts : 0)
        return prepare_skinny(count);
    multiplier = hopper ? hopper_multiplier() : portable_multiplier();
    TRY(multiplier.prepare(&blocks));
    if (!splits(o))
        return success();

    int64_t panels = down + across;
    if (p.slices > INT64_MAX / 2 / int64_t(sizeof(Slice)) / panels)
        return out_of_memory("the split operands");
    TRY(workspace.allocate(panels * (p.slices * sizeof(Slice) + TILE * sizeof(Line)) +
                           down * across * sizeof(Unsound)));
    p.a.slices = workspace.as<Slice>();
    p.b.slices = p.a.slices + down * p.slices;
    p.a.lines = reinterpret_cast<Line *>(p.b.slices + across * p.slices);
    p.b.lines = p.a.lines + down * TILE;
    p.unsound = reinterpret_cast<Unsound *>(p.b.lines + across * TILE);
    return success();
}

lks_status SplitPlan::prepare_skinny(int count)
{
    Product &p = product;
    TRY(split::prepare_skinny(p));
    p.parts.length = parts(p.slices, count) * DEPTH;
    p.parts.count = count = int(parts(p.k, p.parts.length));
    int64_t tiles = int64_t(p.a.panels) * p.b.panels, sums = count * tiles * TILE * TILE;
    int64_t kept = p.beta != 0 ? p.a.count * p.b.count : 0;
    int64_t rows = int64_t(count) * p.a.panels * TILE, columns = int64_t(count) * p.b.panels * TILE;
    TRY(workspace.allocate((rows + columns) * sizeof(PartLine) + (sums + kept) * sizeof(float) +
                           tiles * (sizeof(Unsound) + sizeof(int))));
    p.a.part_lines = workspace.as<PartLine>();
    p.b.part_lines = p.a.part_lines + rows;
    p.parts.sums = reinterpret_cast<float *>(p.b.part_lines + columns);
    p.parts.kept_c = p.parts.sums + sums;
    p.unsound = reinterpret_cast<Unsound *>(p.parts.kept_c + kept);
    p.parts.finished = reinterpret_cast<int *>(p.unsound + tiles);
    return success();
}

lks_status SplitPlan::run(const lks_gemm_options &o, const gemm_operands &x, cudaStream_t stream) const
{
    Product p = product;
    bind(&p.a, x.a, x.lda);
    bind(&p.b, x.b, x.ldb);
    p.c = static_cast<const float *>(x.c);
    p.out = static_cast<float *>(x.out);
    p.ldc = x.ldc;
    p.ldout = x.ldout;
    if (p.parts.sums) {
        {
            Stage stage("multiply");
            multiply_skinny(p, stream);
        }
        Stage stage("gather");
        gather(p, stream);
        p.c = p.parts.kept_c;
        p.ldc = p.b.count;
    } else if (splits(o)) {
        {
            Stage stage("split");
            pack(p, stream);
        }
        Stage stage("multiply");
        multiplier.launch(p, blocks, stream);
    }
    Stage stage("unsplit");
    multiply_unsplit(p, stream);
    return cuda_status(cudaGetLastError(), "launching the product");
}
