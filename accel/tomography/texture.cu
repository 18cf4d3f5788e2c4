/* The usual GPU back projection, as a peer: a pixel a thread, with the texture unit interpolating between two
 * bins. Its weights are linear and have 8 bits, so it is not the adjoint of the projection. The texture units
 * bound it, at 4 updates a clock on each SM. */
#include "accel/tomography/method.cuh"

namespace
{

constexpr int TILE = 16;

__global__ void narrow_views(Scan scan, float2 *directions)
{
    int angle = blockIdx.x * blockDim.x + threadIdx.x;
    if (angle < scan.angles)
        directions[angle] = {static_cast<float>(scan.views[angle].cos),
                             static_cast<float>(scan.views[angle].sin)};
}

__global__ void sample_texture(Scan scan, cudaTextureObject_t sinogram, const float2 *directions,
                               float *slice)
{
    int column = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
    if (column >= scan.side || row >= scan.side)
        return;
    auto x = static_cast<float>(column - scan.middle), y = static_cast<float>(scan.middle - row);
    float center = static_cast<float>(scan.center + 0.5), sum = 0;
#pragma unroll 8
    for (int angle = 0; angle < scan.angles; angle++) {
        float2 direction = directions[angle];
        sum += tex2D<float>(sinogram, fmaf(x, direction.x, fmaf(y, direction.y, center)), angle + 0.5F);
    }
    slice[int64_t(row) * scan.side + column] = sum;
}

class TextureBackProjecting : public Method
{
    DeviceMemory directions;
    cudaArray_t array = nullptr;
    cudaTextureObject_t texture = 0;

    ~TextureBackProjecting() override
    {
        if (texture)
            cudaDestroyTextureObject(texture);
        if (array)
            cudaFreeArray(array);
    }

    lks_status create() override
    {
        TRY(directions.allocate(scan.angles * sizeof(float2)));
        cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        cudaError_t error = cudaMallocArray(&array, &format, scan.bins, scan.angles);
        lks_status status = cuda_status(error, "making a texture");
        if (error == cudaErrorInvalidValue)
            return failure(LKS_ERROR_UNAVAILABLE, "the sinogram is larger than a texture may be");
        TRY(status);
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = array;
        cudaTextureDesc sampling = {};
        sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeBorder;
        sampling.filterMode = cudaFilterModeLinear;
        return cuda_status(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr),
                           "making a texture");
    }

    void prepare(cudaStream_t stream) override
    {
        narrow_views<<<blocks_for(scan.angles, 256), 256, 0, stream>>>(scan, directions.as<float2>());
    }

    lks_status run(const float *in, float *out, int, cudaStream_t stream) override
    {
        Stage stage("back-project");
        size_t row = scan.bins * sizeof(float);
        CUDA_TRY(cudaMemcpy2DToArrayAsync(array, 0, 0, in, row, row, scan.angles, cudaMemcpyDeviceToDevice,
                                          stream),
                 "filling the texture");
        unsigned tiles = blocks_for(scan.side, TILE);
        sample_texture<<<dim3(tiles, tiles), dim3(TILE, TILE), 0, stream>>>(scan, texture,
                                                                            directions.as<float2>(), out);
        return success();
    }
};

} // namespace

Method *new_texture_back_projection()
{
    return new (std::nothrow) TextureBackProjecting;
}
