/* When the split product pays, its workspace, and its launches. */
#include "accel/gemm/split_plan.cuh"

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

int64_t parts(int64_t size, int64_t part)
{
    return (size - 1) / part + 1;
}

bool splits(const lks_gemm_options &o)
{
    return o.k >= shortest_split && float(o.alpha) != 0 && std::isfinite(float(o.alpha));
}

void bind(Operand *x, const void *data, int64_t ld, bool k_is_contiguous)
{
    x->data = static_cast<const float *>(data);
    x->line_step = k_is_contiguous ? ld : 1;
    x->k_step = k_is_contiguous ? 1 : ld;
}

} // namespace

/* Microseconds, fitted to 500 shapes on an H100 SXM: the split's a little high, and cuBLAS's at its best.
 * Other architectures have other ratios of tensor to float32 throughput, and on some the split loses at any
 * size. */
bool SplitPlan::wins(const lks_gemm_options &o)
{
    if (o.type != LKS_F32 || !splits(o) || !on_hopper())
        return false;
    double k = double(o.k), outputs = double(o.m) * double(o.n);
    double down = double(parts(o.m, TILE)), across = double(parts(o.n, TILE));
    double multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
    double waves =
        std::ceil(2 * std::ceil(down / 2) * across / multiprocessors); /* rows of tiles go in pairs */
    double split_time = 12 + 4.5e-6 * (down + across) * TILE * k + waves * (5.5 + 0.0145 * k);
    double cublas_time = 7 + outputs * (4e-7 + 5.28e-6 * k / multiprocessors);
    return split_time < cublas_time;
}

lks_status SplitPlan::prepare(const lks_gemm_options &o)
{
    Product &p = product;
    int64_t down = parts(o.m, TILE), across = parts(o.n, TILE);
    if (down > INT_MAX / TILE / across)
        return failure(LKS_ERROR_UNAVAILABLE, "the product has more tiles than a grid can hold");
    p.a.count = o.m;
    p.b.count = o.n;
    p.a.panels = int(down);
    p.b.panels = int(across);
    p.alpha = float(o.alpha);
    p.beta = float(o.beta);
    p.k = p.alpha != 0 ? o.k : 0; /* as in BLAS, a and b are then not read */
    p.slices = parts(o.k, DEPTH);
    multiplier = o.kernel != LKS_GEMM_KERNEL_SPLIT_PORTABLE && on_hopper() ? hopper_multiplier()
                                                                           : portable_multiplier();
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

lks_status SplitPlan::run(const lks_gemm_options &o, const gemm_operands &x, cudaStream_t stream) const
{
    Product p = product;
    bind(&p.a, x.a, x.lda, !o.transa);
    bind(&p.b, x.b, x.ldb, o.transb);
    p.c = static_cast<const float *>(x.c);
    p.out = static_cast<float *>(x.out);
    p.ldc = x.ldc;
    p.ldout = x.ldout;
    if (splits(o)) {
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
