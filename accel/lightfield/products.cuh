/* The polyphase method's matrix products, one for each frequency. */
#ifndef ACCEL_LIGHTFIELD_PRODUCTS_CUH
#define ACCEL_LIGHTFIELD_PRODUCTS_CUH

#include "accel/lightfield/storage.cuh"
#include "accel/runtime/cuda_status.cuh"

struct Spectrum {
    float *data;
    int rows, pitch;
};

struct Products {
    Table table;
    Spectrum in, out;
    int frequencies, columns;
    bool back; /* from the image to the volume */
    bool add;  /* to what `out` holds */
};

/* On Hopper's tensor cores, as accurately as in float32. The layout is a blocked one. */
lks_status prepare_split_products();
lks_status multiply_split(const Products &p, cudaStream_t stream);

#endif
