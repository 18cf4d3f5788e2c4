/* Overlap-save in float, with the FFTs inside the kernels. It is bound by memory. With h of two axes it makes
 * three passes where cuFFT's way makes seven:
 *
 *     x -> FFT of rows -> FFT of columns, product, inverse FFT -> inverse FFT of rows -> y
 *
 * A third axis adds two more, and h of one row needs a single one. Each pass cuts its own axis into tiles, so
 * no pass transforms or stores the padding or the overlap of the axes after it.
 *
 * The last axis's tiles are independent. Where it can, a batch takes so few of them that its spectra pass
 * from one kernel to the next in the cache. Such kernels are short, so two streams take the batches in turn,
 * and each fills the gaps of the other. */
#include "accel/fftconv/method.cuh"
#include "accel/fftconv/passes.cuh"
#include "accel/runtime/attributes.cuh"
#include "accel/runtime/side_stream.cuh"
#include "accel/runtime/stage.cuh"

#include <new>
#include <vector>

namespace
{

struct Radix {
    int value;
    double cost; /* of a point, as measured */
    void (*rows)(RowPass);
    void (*columns)(ColumnPass);

    int length() const
    {
        return value * value;
    }
};

template <int R>
constexpr Radix radix(double cost) noexcept
{
    return {R, cost, pass_rows<R>, pass_columns<R>};
}

const Radix radices[] = {radix<8>(1.1),   radix<12>(1.15), radix<16>(1.05), radix<18>(1.15),
                         radix<20>(1.15), radix<24>(1.15), radix<28>(1.25), radix<32>(1.3)};

/* The axes before the first on which h is longer than 1 have no radix, and are not transformed. */
struct Axis {
    const Radix *radix;
    conv_cut cut;

    int64_t points() const
    {
        return cut.tiles * cut.length;
    }
    Window input(int64_t extent) const
    {
        return {cut.first, cut.step, extent, 0, int(cut.length)};
    }
    Window output(int64_t extent) const
    {
        return {-cut.skip, cut.step, extent, int(cut.skip), int(cut.skip + cut.step)};
    }
    /* Of one tile that starts where the array does: h, or a spectrum. */
    Window whole(int64_t extent) const
    {
        return {0, 0, extent, 0, int(cut.length)};
    }
};

/* The radix that covers the axis at the least cost. It has no tiles if h is too long for any. */
Axis cut_axis(const conv_geometry &g, int axis)
{
    if (axis < 2 && g.h[0] == 1 && g.h[axis] == 1)
        return {nullptr, conv_cut_axis(&g, axis, 1)};
    Axis best = {};
    for (const Radix &r : radices) {
        int length = (axis == 2 ? 2 : 1) * r.length();
        if (length < g.h[axis])
            continue;
        Axis cut = {&r, conv_cut_axis(&g, axis, length)};
        if (!best.radix || r.cost * double(cut.points()) < best.radix->cost * double(best.points()))
            best = cut;
    }
    return best;
}

/* The share of the cache that one batch's spectra may fill, as measured. */
const double cache_share = 0.55;
/* Where even one tile is too large for that, batches are long, and only the plan's size limits them. */
const int64_t most_batch_bytes = 256 << 20;

/* Some of the last axis's tiles. */
struct Batch {
    int64_t first, count;
    float2 *a = nullptr, *b = nullptr; /* room for their spectra */
};

class Fused : public Convolver
{
  public:
    using Convolver::Convolver;

    double seconds() const override
    {
        if (g.type != LKS_F32 || !axes[0].points() || !axes[1].points() || !axes[2].points())
            return INFINITY;
        double points = double(axes[0].points()) * double(axes[1].points()) * double(axes[2].points());
        int passes = 1 + 2 * (!!axes[0].radix + !!axes[1].radix);
        /* Beyond 2^37 points, a pass has more transforms than it can count. */
        return points > 0x1p37 ? INFINITY : 8e-6 + passes * (4.5e-6 + 2.8e-12 * points);
    }

    lks_status open() override
    {
        for (int axis = 0; axis < 3; axis++)
            if (axes[axis].radix)
                TRY(upload_twiddles(axis));
        TRY(h_spectrum.allocate(frequencies * sizeof(float2)));
        if (!axes[1].radix)
            return success();
        int64_t planes = GREATER(GREATER(g.x[0], g.y[0]), g.h[0]),
                rows = GREATER(GREATER(g.x[1], g.y[1]), axes[0].radix ? axes[1].points() : g.h[1]);
        const int64_t tile_bytes = planes * rows * width * int64_t(sizeof(float2)), tiles = axes[2].cut.tiles,
                      cached = int64_t(cache_share * device_attribute(cudaDevAttrL2CacheSize)) / tile_bytes;
        streams = cached && cached < tiles ? 2 : 1;
        batch = even_batch(tiles, cached ? cached : most_batch_bytes / tile_bytes);
        if (streams > 1)
            TRY(side.create(false));
        for (int i = 0; i < 2 * streams; i++)
            TRY(spectra[i].allocate(batch * tile_bytes));
        return success();
    }

    lks_status transform_h(const void *h, cudaStream_t stream) const override
    {
        Stage stage("FFT of h");
        /* Each pass writes where the next one reads, and the last one writes h's spectrum. */
        float2 *planes = (axes[0].radix ? spectra[1] : h_spectrum).as<float2>(),
               *rows = axes[1].radix ? spectra[0].as<float2>() : planes;
        launch_rows({static_cast<const float *>(h), rows, nullptr, axes[2].whole(g.h[2]), {}}, g.h, {0, 1},
                    stream);
        if (axes[1].radix)
            launch_columns(1, {{rows, 0, axes[1].whole(g.h[1])}, {planes, 0, axes[1].whole(height)}}, g.h[0],
                           1, stream);
        if (axes[0].radix)
            launch_columns(0,
                           {{planes, 0, axes[0].whole(g.h[0])},
                            {h_spectrum.as<float2>(), 0, axes[0].whole(axes[0].cut.length)}},
                           1, 1, stream);
        return cuda_status(cudaGetLastError(), "launching a kernel");
    }

    lks_status convolve(const void *x, const void *, void *y, cudaStream_t stream) const override
    {
        if (streams > 1)
            TRY(side.fork(stream));
        for (int64_t first = 0; first < axes[2].cut.tiles; first += batch) {
            const int64_t turn = first / batch % streams;
            convolve_tiles({first, LESSER(batch, axes[2].cut.tiles - first), spectra[2 * turn].as<float2>(),
                            spectra[2 * turn + 1].as<float2>()},
                           static_cast<const float *>(x), static_cast<float *>(y),
                           turn ? side.stream : stream);
        }
        if (streams > 1)
            TRY(side.join(stream));
        return cuda_status(cudaGetLastError(), "launching a kernel");
    }

  private:
    const Axis axes[3] = {cut_axis(g, 0), cut_axis(g, 1), cut_axis(g, 2)};
    const int64_t height = axes[1].cut.length, width = axes[2].cut.length / 2, /* of a tile's spectrum */
        frequencies = axes[0].cut.length * height * width;
    int64_t batch = axes[2].cut.tiles;                /* of the last axis's tiles */
    DeviceMemory twiddles[3], h_spectrum, spectra[4]; /* two for each stream */
    int streams = 1;
    SideStream side;

    lks_status upload_twiddles(int axis)
    {
        const int length = axes[axis].radix->length();
        std::vector<float2> table(2 * length);
        fill_twiddles(axes[axis].radix->value, table.data());
        for (int n = 0; n < length; n++)
            table[length + n] = {float(cos(M_PI_2 * n / length)), float(sin(M_PI_2 * n / length))};
        return twiddles[axis].upload(table.data(), table.size() * sizeof(float2));
    }

    Product product() const
    {
        return {h_spectrum.as<float2>(), float(1 / double(frequencies))};
    }

    void convolve_tiles(Batch tiles, const float *x, float *y, cudaStream_t stream) const
    {
        const Window in = axes[2].input(g.x[2]), out = axes[2].output(g.y[2]);
        if (!axes[1].radix) {
            Stage stage("rows");
            return launch_rows({x, nullptr, y, in, out, product()}, g.x, tiles, stream);
        }
        {
            Stage stage("FFT of rows");
            launch_rows({x, tiles.a, nullptr, in, {}}, g.x, tiles, stream);
        }
        convolve_columns(tiles, stream);
        Stage stage("inverse FFT of rows");
        launch_rows({nullptr, tiles.b, y, {}, out}, g.y, tiles, stream);
    }

    /* From a to b. Around the first axis's pass, the second's tiles are kept apart. */
    void convolve_columns(Batch of_rows, cudaStream_t stream) const
    {
        Stage stage("columns");
        const auto [first, count, a, b] = of_rows;
        const ColumnPass::Side in = {a, 0, axes[1].input(g.x[1])}, out = {b, 0, axes[1].output(g.y[1])};
        const int64_t tiles = axes[1].cut.tiles, planes_in = count * g.x[0], planes_out = count * g.y[0];
        if (!axes[0].radix)
            return launch_columns(1, {in, out, true, product()}, planes_in, tiles, stream);
        launch_columns(1, {in, {b, planes_in * height * width, axes[1].whole(height)}, true}, planes_in,
                       tiles, stream);
        launch_columns(0, {{b, 0, axes[0].input(g.x[0])}, {a, 0, axes[0].output(g.y[0])}, false, product()},
                       tiles * count, axes[0].cut.tiles, stream);
        launch_columns(1, {{a, planes_out * height * width, axes[1].whole(height)}, out, true}, planes_out,
                       tiles, stream);
    }

    void launch_rows(RowPass p, const int64_t (&shape)[3], Batch tiles, cudaStream_t stream) const
    {
        const Radix &r = *axes[2].radix;
        const int count = transforms_in_block(r.value);
        p.rows = unsigned(shape[0] * shape[1]);
        p.first_tile = unsigned(tiles.first);
        p.transforms = p.rows * unsigned(tiles.count);
        p.twiddles = twiddles[2].as<float2>();
        r.rows<<<(p.transforms + count - 1) / count, count * r.value, 0, stream>>>(p);
    }

    void launch_columns(int axis, ColumnPass p, int64_t outer, int64_t tiles, cudaStream_t stream) const
    {
        const Radix &r = *axes[axis].radix;
        const int count = transforms_in_block(r.value);
        p.inner = unsigned(axis ? width : height * width);
        p.tiles = unsigned(tiles);
        p.transforms = unsigned(outer) * p.tiles * p.inner;
        p.twiddles = twiddles[axis].as<float2>();
        r.columns<<<(p.transforms + count - 1) / count, count * r.value, 0, stream>>>(p);
    }
};

} // namespace

Convolver *new_fused_convolver(const conv_geometry &g)
{
    return new (std::nothrow) Fused(g);
}
