/* The polyphase method's matrix products, one for each frequency. */
#ifndef ACCEL_LIGHTFIELD_PRODUCTS_CUH
#define ACCEL_LIGHTFIELD_PRODUCTS_CUH

#include "accel/runtime/cuda_status.cuh"

/* [frequencies][columns][pitch]. The pitch is a multiple of 4, and a column's padding is 0. */
struct Spectrum {
    float *data;
    int rows, pitch;
};

struct Products {
    const float *table; /* [frequencies][the image's rows][the volume's pitch], with 0 as padding */
    Spectrum in, out;
    int frequencies, columns;
    bool back; /* from the image to the volume */
    bool add;  /* to what `out` holds */
};

/* On Hopper's tensor cores, as accurately as in float32. */
lks_status prepare_split_products();
lks_status multiply_split(const Products &p, cudaStream_t stream);

#endif
