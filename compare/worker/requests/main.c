#include "compare/worker/requests/worker.h"

#include "common/output_file.h"
#include "common/paths.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int socket = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (socket <= STDERR_FILENO || fcntl(socket, F_GETFD) < 0) {
        fputs("lockstep-worker is started by lockstep; run that instead\n", stderr);
        return 2;
    }

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    anchor_paths();
    setvbuf(stdout, NULL, _IOLBF, 0);

    atexit(output_abandon_all); /* for a plug-in that calls exit */
    return serve(socket);
}
