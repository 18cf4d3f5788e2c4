/* TBF and TBX captures, made in memory so that a test can disorder and damage them. */
#ifndef TESTS_SUPPORT_CAPTURES_H
#define TESTS_SUPPORT_CAPTURES_H

#include "tests/support/support.h"

enum { CAPTURE_FIRST_CHANNEL = 2400, CAPTURE_START = 1700000000 /* 2023-11-14T22:13:20 */ };

typedef enum { TBF_OF_ADP, TBX, TBF_OF_NDP, FRAME_KINDS } frame_kind;

/* A frame is a block of 12 channels of one sample. */
typedef struct {
    frame_kind kind;
    int samples, blocks, stands;
    int gap;           /* channels left out before the last block, as between two tunings */
    uint8_t *voltages; /* [samples][12 blocks][stands][2] */
    uint8_t *bytes;
    size_t frame_bytes, length;
} test_capture;

/* Fills in the voltages, unless they are given, and their frames in order. */
test_capture random_capture(test_capture c);
/* Writes a frame of the voltages at some place in the file, with its time moved by `ticks`. */
void write_frame(test_capture *c, int place, int frame, int64_t ticks);
/* In Hz, and of a recorded channel. */
double channel_width(const test_capture *c);
double channel_frequency(const test_capture *c, int channel);
void put_big_endian(uint8_t *to, int count, uint64_t value);
const char *save_capture(const test_capture *c, const char *name);

#endif
