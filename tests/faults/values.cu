/* The same faults, on CUDA. */
#include "values.c" /* NOLINT(bugprone-suspicious-include) */
