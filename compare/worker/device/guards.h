#ifndef COMPARE_WORKER_DEVICE_GUARDS_H
#define COMPARE_WORKER_DEVICE_GUARDS_H

#include "compare/records/finding.h"
#include "compare/worker/device/variant_buffers.h"

/* After a call: did it write a guard zone, the padding between rows, or an input? *found stays NULL if not.
 */
lks_status find_stray_write(variant_buffers *vb, finding **found);
/* The same for one array, whose guards hold `byte`. */
lks_status find_write_beside(variant_buffers *vb, const placed_buffer *s, const char *name, int byte,
                             finding **found);

/* In words, for an address next to one of the variant's buffers; false for any other. Safe in a signal
 * handler.
 */
bool describe_stray_address(const variant_buffers *vb, const void *address, char *text, size_t size);

#endif
