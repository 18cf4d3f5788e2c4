/* The same ports, on CUDA. */
#include "domains.c" /* NOLINT(bugprone-suspicious-include) */
