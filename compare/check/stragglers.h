/* Threads that a host variant starts and does not join. They would write into the next call's outputs, or
 * into buffers that are gone. */
#ifndef COMPARE_CHECK_STRAGGLERS_H
#define COMPARE_CHECK_STRAGGLERS_H

#include <stdbool.h>

int count_threads(void);
/* Waits until there are no more threads than `before`. True if there were more, and they have ended. */
bool outwait_stragglers(int before);

#endif
