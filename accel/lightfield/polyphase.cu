/* The polyphase method, which common/lightfield/polyphase.h explains. It is bound by moving the table and the
 * spectra. Shorter tiles shrink the first and grow the second. */
#include "accel/lightfield/lines.cuh"
#include "accel/lightfield/products.cuh"
#include "accel/lightfield/table.cuh"
#include "accel/lightfield/transform.cuh"
#include "accel/runtime/attributes.cuh"
#include "accel/runtime/cublas_status.cuh"
#include "accel/runtime/stage.cuh"

#include <cublas_v2.h>
#include <new>

namespace
{

/* An H100, with cuBLAS's products and with the split ones. Only the ratios matter, and other cards have much
 * the same. */
const lf_machine with_cublas = {2.7e12, 48e12, 40e-6, 8e-12, 32, 256, 0},
                 with_split = {2.7e12, 48e12, 40e-6, 8e-12, 128, 256, 170e12};

/* With fewer phases, the split products' tiles of 184 rows would be mostly empty. */
const int least_split_lenslet = 9;

/* cuBLAS adds a product's terms one after another. The 9025 of a microscope's PSF then lose 140 roundings. */
const int longest_sum = 1536;

lks_status upload_constants(const lf_axis &axis, DeviceMemory &memory)
{
    std::unique_ptr<float[]> constants(new (std::nothrow) float[lf_constant_floats(&axis)]);
    if (!constants)
        return out_of_memory("the light-field plan");
    lf_fill_constants(&axis, constants.get());
    return memory.upload(constants.get(), lf_constant_floats(&axis) * sizeof(float));
}

/* The DCTs and the split products pass over padding. A table's must be 0. */
lks_status allocate_zeros(DeviceMemory &memory, int64_t floats)
{
    TRY(memory.allocate(floats * sizeof(float)));
    return cuda_status(cudaMemsetAsync(memory.as<void>(), 0, floats * sizeof(float), cudaStreamPerThread),
                       "making a plan");
}

/* cuBLAS is column-major, so it sees each matrix transposed. */
lks_status multiply_with_cublas(cublasHandle_t cublas, const Products &p, cudaStream_t stream)
{
    int64_t pitch = p.back ? p.out.pitch : p.in.pitch, matrix = pitch * (p.back ? p.in.rows : p.out.rows),
            columns = p.columns;
    TRY(cublas_status(cublasSetStream(cublas, stream)));
    TRY(cublas_status(cublasSetWorkspace(cublas, nullptr, 0))); /* so that it allocates none */
    for (int row = 0; row < p.in.rows; row += longest_sum) {
        float one = 1, keep = row > 0 || p.add;
        TRY(cublas_status(cublasSgemmStridedBatched(
            cublas, p.back ? CUBLAS_OP_N : CUBLAS_OP_T, CUBLAS_OP_N, p.out.rows, p.columns,
            LESSER(p.in.rows - row, longest_sum), &one, p.table.entries + row * (p.back ? pitch : 1),
            int(pitch), matrix, p.in.data + row, p.in.pitch, columns * p.in.pitch, &keep, p.out.data,
            p.out.pitch, columns * p.out.pitch, p.frequencies)));
    }
    return success();
}

class Polyphase : public Projector
{
  public:
    ~Polyphase() override
    {
        if (cublas)
            cublasDestroy(cublas);
    }

    lks_status open(const lks_lightfield_options &o, const DevicePsf &given, double limit) override
    {
        psf = &given;
        planes = int(o.planes);
        plane_floats = o.height * o.width;
        bool split = on_hopper() && o.lenslet >= least_split_lenslet;
        TRY(lf_choose_layout(&o, psf->facts, split ? &with_split : &with_cublas, limit, &l, &summary));
        most_frames = l.frames;
        TRY(split ? prepare_split_products() : cublas_status(cublasCreate(&cublas)));
        if (fits_registers(l))
            TRY(prepare_lines(l));
        TRY(allocate_zeros(volume_spectrum, lf_spectrum_floats(&l, l.planes)));
        TRY(allocate_zeros(image_spectrum, lf_spectrum_floats(&l, l.classes)));
        TRY(scratch.allocate(lf_scratch_floats(&l) * sizeof(float)));
        TRY(upload_constants(l.y, y_constants));
        TRY(upload_constants(l.x, x_constants));
        for (int back = 0; back <= has_second_table(); back++) {
            for (int z = 0; z < planes; z++)
                bounds[back] = fmaxf(bounds[back], entry_bound(l, psf->plane(z, back)));
            TRY(allocate_zeros(tables[back], lf_frequencies(&l) * lf_matrix_floats(&l)));
            for (int z = 0; keeps_table() && z < planes; z++)
                TRY(build(z, back, cudaStreamPerThread));
        }
        return cuda_status(cudaStreamSynchronize(cudaStreamPerThread), "making a plan");
    }

    lks_status project(int frames, const float *volume, float *image, cudaStream_t stream) override
    {
        for (int z = 0; z < planes; z += l.planes) {
            TRY(transform(volume + z * plane_floats, volume_batch(frames), stream));
            TRY(multiply(frames, z, false, stream));
        }
        return transform_back(image_batch(frames), image, stream);
    }

    lks_status backproject(int frames, const float *image, float *volume, cudaStream_t stream) override
    {
        TRY(transform(image, image_batch(frames), stream));
        for (int z = 0; z < planes; z += l.planes) {
            TRY(multiply(frames, z, true, stream));
            TRY(transform_back(volume_batch(frames), volume + z * plane_floats, stream));
        }
        return success();
    }

  private:
    lf_layout l = {};
    int planes = 0;
    int64_t plane_floats = 0;
    const DevicePsf *psf = nullptr;
    cublasHandle_t cublas = nullptr; /* null if the products are split */
    float bounds[2] = {};            /* of the tables that are kept */
    DeviceMemory tables[2], volume_spectrum, image_spectrum, scratch, y_constants, x_constants;

    bool keeps_table() const
    {
        return l.planes == planes;
    }

    bool has_second_table() const
    {
        return keeps_table() && psf->facts.stored_adjoint;
    }

    Batch volume_batch(int frames) const
    {
        return {frames, l.planes, 1, planes * plane_floats, volume_spectrum.as<float>()};
    }

    Batch image_batch(int frames) const
    {
        return {frames, 1, l.classes, plane_floats, image_spectrum.as<float>()};
    }

    Table table(int z, bool back) const
    {
        int which = back && has_second_table();
        return {tables[which].as<float>(),
                keeps_table() ? bounds[which] : entry_bound(l, psf->plane(z, back))};
    }

    lks_status build(int z, bool back, cudaStream_t stream) const
    {
        Stage stage("table");
        return build_table(l, psf->plane(z, back), y_constants.as<float>(), x_constants.as<float>(),
                           scratch.as<float>(), table(z, back), z % l.planes, stream);
    }

    bool in_registers(const Batch &batch) const
    {
        return batch.classes == 1 && fits_registers(l);
    }

    /* In registers, packing and unpacking include the DCT along x. */
    lks_status dct(const Batch &batch, bool back, cudaStream_t stream) const
    {
        Stage stage("DCT");
        if (in_registers(batch))
            return transform_columns(l, batch, back, stream);
        int64_t frequency_floats = lf_columns(&l, batch.frames) * lf_pitch(&l, batch.planes * batch.classes);
        TRY(launch_dct(l.y, y_constants.as<float>(), batch.spectrum, 1, l.x.half * frequency_floats, stream));
        return launch_dct(l.x, x_constants.as<float>(), batch.spectrum, l.y.half, frequency_floats, stream);
    }

    lks_status transform(const float *pixels, const Batch &batch, cudaStream_t stream) const
    {
        {
            Stage stage("pack");
            TRY(in_registers(batch) ? transform_lines(l, batch, const_cast<float *>(pixels), false, stream)
                                    : launch_move_cells<false>(l, batch, pixels, stream));
        }
        return dct(batch, false, stream);
    }

    lks_status transform_back(const Batch &batch, float *pixels, cudaStream_t stream) const
    {
        TRY(dct(batch, true, stream));
        Stage stage("unpack");
        return in_registers(batch) ? transform_lines(l, batch, pixels, true, stream)
                                   : launch_move_cells<true>(l, batch, pixels, stream);
    }

    /* With the planes from `first` on. A projection adds to what the earlier planes gave. */
    lks_status multiply(int frames, int first, bool back, cudaStream_t stream) const
    {
        if (!keeps_table())
            TRY(build(first, back, stream));
        Stage stage("products");
        Spectrum volume = {volume_spectrum.as<float>(), l.planes * l.n * l.n, lf_pitch(&l, l.planes)},
                 image = {image_spectrum.as<float>(), l.classes * l.n * l.n, lf_pitch(&l, l.classes)};
        Products p = {table(first, back),      back ? image : volume,       back ? volume : image,
                      int(lf_frequencies(&l)), int(lf_columns(&l, frames)), back,
                      !back && first > 0};
        return cublas ? multiply_with_cublas(cublas, p, stream) : multiply_split(p, stream);
    }
};

} // namespace

Projector *new_polyphase_projector()
{
    return new (std::nothrow) Polyphase;
}
