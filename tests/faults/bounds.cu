/* The same faults, on CUDA. */
#include "bounds.c" /* NOLINT(bugprone-suspicious-include) */
