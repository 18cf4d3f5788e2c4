/* Puts frames back in order, as samples [channels][stands][2]. What is missing reads as zeros. */
#ifndef COMPARE_FILES_RADIO_ASSEMBLER_H
#define COMPARE_FILES_RADIO_ASSEMBLER_H

#include "compare/files/radio/survey.h"

typedef struct assembler assembler;

/* Takes over a feed whose first batch is not empty, and surveys it. */
assembler *assembler_open(frame_feed *feed, capture_layout *layout);
/* Gives fewer than `wanted` samples only at the end. With `into` NULL they are only counted. */
lks_status assembler_read(assembler *a, int64_t wanted, uint8_t *into, int64_t *got);
/* What has been lost so far, as a new string; NULL if a file has lost nothing. */
char *assembler_losses(const assembler *a);
void assembler_close(assembler *a);

#endif
