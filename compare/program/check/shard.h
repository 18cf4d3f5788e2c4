/* Sharing the problems among the ranks of an MPI or Slurm job. Ranks never speak to each other. */
#ifndef COMPARE_PROGRAM_CHECK_SHARD_H
#define COMPARE_PROGRAM_CHECK_SHARD_H

#include "compare/program/check/settings.h"

typedef struct {
    shard_info info;           /* 0 of 0 when the work is not shared */
    char *path, *junit, *save; /* its own results file, and its own place for each other output */
} shard;

/* Points the settings at the shard's own outputs. On failure too, the caller frees it. */
lks_status read_shard(check_settings *settings, shard *s);
/* Gives every rank one seed and a GPU of its own, and names the group. */
lks_status settle_shard(session *s, const char *work, shard *own);
void shard_free(shard *s);

#endif
