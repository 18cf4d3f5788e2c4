/* The same ports on CUDA, with its own math library. */
#include "right.c" /* NOLINT(bugprone-suspicious-include) */
