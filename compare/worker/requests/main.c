#include "compare/worker/requests/worker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int socket = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (socket <= STDERR_FILENO || fcntl(socket, F_GETFD) < 0) {
        fputs("lockstep-worker is started by lockstep; run that instead\n", stderr);
        return 2;
    }
    return lks_serve(socket, NULL);
}
