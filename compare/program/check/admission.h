/* Keeping the problems that are checked side by side within a budget of memory. */
#ifndef COMPARE_PROGRAM_CHECK_ADMISSION_H
#define COMPARE_PROGRAM_CHECK_ADMISSION_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    double budget, taken; /* bytes */
    int running;
    uint64_t arrivals, served; /* each waits its turn, so that a large problem is not starved */
} admission;

void admission_open(admission *a, double budget);
void admission_close(admission *a);
/* Waits for room. What is over the whole budget runs alone, so INFINITY asks for that. Returns what to give
 * back. Both do nothing with NULL. */
double admit(admission *a, double bytes);
void dismiss(admission *a, double taken);

#endif
