/* How an array lies in a TIFF's pages, and the description, ImageJ's or tifffile's, that records it. */
#ifndef COMPARE_FILES_STACK_H
#define COMPARE_FILES_STACK_H

#include "compare/files/codec.h"

typedef struct {
    int64_t pages, height, width, channels;
    lks_type type;
} stack;

static inline int64_t page_bytes(const stack *s)
{
    return s->height * s->width * s->channels * dtype_of(s->type)->size;
}

/* TIFF's SampleFormat, or 0 for a type that it lacks. */
int tiff_sample_format(lks_type type);

bool described_by_imagej(const char *description);
/* How many pages the description says that there are, or 0. Not all need have a directory. */
int64_t described_pages(const char *description, const stack *s);
/* What the description says, if the pages bear it out; otherwise an image, or a list of them. */
lks_shape described_shape(const char *description, const stack *s);

lks_status accepts_stack(const contents *c);
lks_status begin_stack(FILE *file, const contents *c);
lks_status finish_stack(FILE *file, const contents *c);

#endif
