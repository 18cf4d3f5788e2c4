/* The same faults, on CUDA. */
#include "values.c"
