/* The arithmetic of a jittered build, as in Monte Carlo arithmetic (Parker, 1997): each result is moved by a
 * few roundoffs before it is rounded. */
#ifndef COMPARE_WORKER_JUDGE_JITTER_HOOK_H
#define COMPARE_WORKER_JUDGE_JITTER_HOOK_H

#include <stdint.h>

typedef struct {
    uint64_t seed;
    double double_roundoff; /* that operations on doubles are given: their own, or a float's */
    uint64_t operations;    /* counted; the process exits when they pass the limit */
    uint64_t limit;
} jitter_state;

/* Zeroed, it leaves all arithmetic as it is. */
extern jitter_state jitter;

#endif
