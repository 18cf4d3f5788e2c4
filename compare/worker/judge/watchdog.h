/* Ending a judge whose reference does not return, long before the --timeout would. */
#ifndef COMPARE_WORKER_JUDGE_WATCHDOG_H
#define COMPARE_WORKER_JUDGE_WATCHDOG_H

#include <sys/time.h>
#include <time.h>

enum { HANG_SECONDS = 3 };

static inline double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* The process dies once it has used far more CPU time than the same work took on ordinary data. It counts
 * CPU time, so that other load can't set it off. Subnormals alone can slow arithmetic a hundredfold. */
static inline void watchdog_start(double ordinary_seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 1 + (time_t)(200 * ordinary_seconds)},
              NULL);
}

static inline void watchdog_stop(void)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

#endif
