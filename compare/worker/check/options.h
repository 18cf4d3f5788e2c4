#ifndef COMPARE_WORKER_CHECK_OPTIONS_H
#define COMPARE_WORKER_CHECK_OPTIONS_H

#include "compare/records/json.h"

typedef struct {
    uint64_t seed;
    bool has_tolerance; /* the user's, which replaces every other */
    double absolute, relative;
    bool soak;        /* also call it thousands of times, and watch its memory */
    bool timed;       /* time it, if it passes */
    bool warm;        /* leave the caches alone between samples */
    const char *save; /* a folder for a failure's arrays, or NULL */
    /* Told what is about to run, so that a crash or a hang can be explained. It takes the reference to a
     * partial finding, which has `phase`: "variant" or "reference". */
    void (*announce)(json_t *suspicion);
    /* Told of a failure before it is explained or cleared up, since the time may run out in either. It takes
     * the reference. */
    void (*convict)(json_t *finding);
} check_options;

#endif
