/* The same faults, on CUDA. */
#include "state.c" /* NOLINT(bugprone-suspicious-include) */
