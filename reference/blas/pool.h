#ifndef REFERENCE_BLAS_POOL_H
#define REFERENCE_BLAS_POOL_H

/* Around a parallel loop of `threads` that calls OpenBLAS. Its OpenMP build knows to stay on the
 * calling thread there. One with a pool of its own would have every thread fight for that pool, and is held
 * to one thread meanwhile. */
void blas_loop_begin(int threads);
void blas_loop_end(int threads);

#endif
