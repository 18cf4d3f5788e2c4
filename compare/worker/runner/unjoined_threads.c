#include "compare/worker/runner/unjoined_threads.h"

#include "common/system.h"

#include <sys/stat.h>
#include <unistd.h>

/* Each thread is a folder there, and so a link to it. */
int count_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : 0;
}

/* A pool's threads never end, so a process waits in vain only a few times. */
bool outwait_threads(int before)
{
    static int patience = 3;
    const double deadline = clock_seconds() + 0.1;
    if (!patience || count_threads() <= before)
        return false;
    while (count_threads() > before) {
        if (clock_seconds() > deadline) {
            patience--;
            return false;
        }
        usleep(100);
    }
    return true;
}
