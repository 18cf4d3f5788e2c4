/* Threads that a host variant starts and does not join. They would write into the next call's outputs, or
 * into buffers that are gone. */
#ifndef COMPARE_WORKER_RUNNER_UNJOINED_THREADS_H
#define COMPARE_WORKER_RUNNER_UNJOINED_THREADS_H

#include <stdbool.h>

int count_threads(void);
/* Waits until there are no more threads than `before`. True if there were more, and they have ended. */
bool outwait_threads(int before);

#endif
