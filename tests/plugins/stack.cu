/* The same case, with its port on CUDA. */
#include "stack.c" /* NOLINT(bugprone-suspicious-include) */
