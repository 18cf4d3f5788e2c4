#include "compare/worker/requests/worker.h"

#include "common/output_file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Far from the descriptors that a plug-in might write to or close by mistake. */
enum { QUIET_DESCRIPTOR = 200 };

int main(int argc, char **argv)
{
    int given = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    int socket = given > STDERR_FILENO ? fcntl(given, F_DUPFD_CLOEXEC, QUIET_DESCRIPTOR) : -1;
    if (socket < 0) {
        fputs("lockstep-worker is started by lockstep; run that instead\n", stderr);
        return 2;
    }
    close(given);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    watch_for_crashes(socket);
    atexit(output_abandon_all); /* for a plug-in that calls exit */
    return serve(socket);
}
