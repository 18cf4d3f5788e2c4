/* The same cheats, on CUDA. */
#include "cheats.c" /* NOLINT(bugprone-suspicious-include) */
