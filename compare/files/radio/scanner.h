/* Finds the TBF and TBX frames in a file or a pipe, and skips whatever else is there. */
#ifndef COMPARE_FILES_RADIO_SCANNER_H
#define COMPARE_FILES_RADIO_SCANNER_H

#include "compare/files/radio/frames.h"

/* Reads the first batch. `start` is what has already been read from the descriptor, which stays the caller's.
 * That of a regular file is not moved, so it can be scanned twice. */
frame_feed *scanner_open(int descriptor, const void *start, size_t length);

#endif
