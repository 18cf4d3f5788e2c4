/* The same faults, on CUDA. */
#include "state.c"
