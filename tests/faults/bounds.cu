/* The same faults, on CUDA. */
#include "bounds.c"
