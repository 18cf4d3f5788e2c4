/* Saying where the errors are. */
#ifndef COMPARE_WORKER_CAUSES_LOCATE_H
#define COMPARE_WORKER_CAUSES_LOCATE_H

#include "compare/worker/judge/mismatch.h"

typedef enum {
    REGION_EVERYWHERE,
    REGION_BAND,
    REGION_ONE,
    REGION_BORDER,
    REGION_RUN,
    REGION_SCATTERED
} region_kind;

typedef struct {
    region_kind kind;
    int axis;      /* that a band lies across, or -1 for a run of elements */
    bool at_end;   /* of the band, or else at the start */
    int64_t count; /* the band's thickness, or the border's */
} error_region;

error_region locate_errors(const lks_shape *shape, const mismatch *m);
/* Where the errors are, and the worst of them. It has no cause yet. */
finding *finding_of_mismatch(const char *buffer, const comparison *c, const mismatch *m);

#endif
