#include "compare/program/cli/command.h"

#include "common/output_file.h"
#include "common/process.h"

#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    /* A stream that the caller closed would otherwise give its number to the next file or socket. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) != stream)
            return EXIT_UNABLE;
    signal(SIGXFSZ, SIG_IGN); /* a file that grows too large is an error to report */
    signal(SIGCHLD, SIG_DFL); /* where it is ignored, no child's exit status is kept */
    handle_interrupts();
    int code = run_words(argc, argv);
    return graver_exit(code, exit_status_of(flush_stream(stdout, "to standard output")));
}
