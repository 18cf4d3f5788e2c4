/* When the modular product pays, its workspace, and its launches. */
#include "accel/gemm/modular_plan.cuh"

#include "accel/runtime/attributes.cuh"
#include "accel/runtime/stage.cuh"

#include <cfloat>
#include <climits>
#include <cmath>

using namespace modular;

namespace
{

int64_t parts(int64_t size, int64_t part)
{
    return (size - 1) / part + 1;
}

bool uses_residues(const lks_gemm_options &o)
{
    return o.alpha != 0 && std::isfinite(o.alpha);
}

/* The bounds that modular.cuh derives. */
void set_thresholds(Product *p)
{
    double root = std::sqrt(double(p->k)), u = DBL_EPSILON / 2;
    /* The margin covers the rounding of norms and of values, and that the top limb alone counts multiples of
     * P. */
    p->longest_line = std::sqrt(double(PRODUCT) / 2) * (1 - 0x1p-16);
    /* A typical magnitude becomes 8 to 16: little is lost by rounding it down, and few reach the cap of 127.
     */
    p->magnitude_scale = 16 * root / p->longest_line;
    double least = 2 * p->longest_line / (u * root) * p->magnitude_scale * p->magnitude_scale;
    p->least_sound = unsigned(std::ceil(least));
    /* Normal data gives at least 35 for each term, on average. */
    p->glance = int(parts(p->least_sound, 24 * DEPTH));
}

void bind(Operand *x, const void *data, int64_t ld, bool k_is_contiguous)
{
    x->data = static_cast<const double *>(data);
    x->line_step = k_is_contiguous ? ld : 1;
    x->k_step = k_is_contiguous ? 1 : ld;
}

} // namespace

/* Microseconds, fitted on an H100 SXM: the modular product's a little high, and cuBLAS's at its best. */
bool ModularPlan::wins(const lks_gemm_options &o)
{
    if (o.type != LKS_F64 || !uses_residues(o) || !on_hopper())
        return false;
    double down = double(parts(o.m, TILE)), across = double(parts(o.n, TILE)), k = double(o.k);
    /* With few tiles, cuBLAS adds a long sum in parts, and so has the smaller error. */
    if (double(o.m) * double(o.n) < 2048 * 2048)
        return false;
    double multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
    double waves = std::ceil(2 * MODULI * down * across / multiprocessors); /* a tile takes two */
    double passes = 1.2e-5 * (down + across) * TILE * k + 0.62 * down * across;
    double modular_time = 50 + passes + waves * (2.2 + 0.0051 * k);
    double cublas_time = 4.4e-6 * double(o.m) * double(o.n) * k / multiprocessors;
    return modular_time < cublas_time;
}

lks_status ModularPlan::prepare(const lks_gemm_options &o)
{
    if (!on_hopper())
        return failure(LKS_ERROR_UNAVAILABLE, "the modular product needs a Hopper GPU (sm_90)");
    Product &p = product;
    int64_t down = parts(o.m, TILE), across = parts(o.n, TILE), panels = down + across;
    p.slices = parts(o.k, DEPTH);
    /* Either is terabytes. Below them, counts of lines and of blocks fit an int. */
    if (down > INT_MAX / TILE / across || p.slices > INT_MAX / TILE / panels)
        return out_of_memory("the residues");
    p.a.count = o.m;
    p.b.count = o.n;
    p.a.panels = int(down);
    p.b.panels = int(across);
    p.alpha = o.alpha;
    p.beta = o.beta;
    p.k = o.alpha != 0 ? o.k : 0; /* as in BLAS, a and b are then not read */
    TRY(prepare_multiply(&blocks));
    TRY(prepare_plain());
    if (!uses_residues(o))
        return success();

    set_thresholds(&p);
    int64_t tiles = down * across;
    TRY(workspace.allocate(panels * (PLANES * p.slices * sizeof(Slice) + TILE * sizeof(int)) +
                           tiles * (MODULI * sizeof(Residues) + 2) + sizeof *p.arrivals));
    p.a.slices = workspace.as<Slice>();
    p.b.slices = p.a.slices + PLANES * down * p.slices;
    p.residues = reinterpret_cast<Residues *>(p.b.slices + PLANES * across * p.slices);
    p.a.exponents = reinterpret_cast<int *>(p.residues + MODULI * tiles);
    p.b.exponents = p.a.exponents + down * TILE;
    p.arrivals = reinterpret_cast<unsigned *>(p.b.exponents + across * TILE);
    p.doubtful = reinterpret_cast<uint8_t *>(p.arrivals + 1);
    p.unsound = p.doubtful + tiles;
    return success();
}

lks_status ModularPlan::run(const lks_gemm_options &o, const gemm_operands &x, cudaStream_t stream) const
{
    Product p = product;
    bind(&p.a, x.a, x.lda, !o.transa);
    bind(&p.b, x.b, x.ldb, o.transb);
    p.c = static_cast<const double *>(x.c);
    p.out = static_cast<double *>(x.out);
    p.ldc = x.ldc;
    p.ldout = x.ldout;
    if (uses_residues(o)) {
        {
            Stage stage("reduce");
            pack(p, stream);
        }
        {
            Stage stage("check");
            size_t bytes =
                sizeof *p.arrivals + 2 * (p.unsound - p.doubtful); /* both sets of flags follow it */
            CUDA_TRY(cudaMemsetAsync(p.arrivals, 0, bytes, stream), "launching the product");
            find_unsound(p, blocks, stream);
        }
        {
            Stage stage("multiply");
            multiply_residues(p, blocks, stream);
        }
        Stage stage("combine");
        combine(p, stream);
    }
    Stage stage("plain");
    multiply_plain(p, stream);
    return cuda_status(cudaGetLastError(), "launching the product");
}
