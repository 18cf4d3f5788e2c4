#ifndef COMPARE_CHECK_TRESPASS_H
#define COMPARE_CHECK_TRESPASS_H

#include "compare/check/rig.h"
#include "compare/results/finding.h"

/* After a call: did it write a guard zone, the padding between rows, or an input? *finding stays NULL if not.
 */
lks_status find_trespass(rig *r, json_t **finding);

/* In words, for an address next to one of the rig's buffers; false for any other. Safe in a signal handler.
 */
bool describe_stray_address(const rig *r, const void *address, char *text, size_t size);

#endif
