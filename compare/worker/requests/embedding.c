/* The ways into a worker: from its own main, and from an interpreter that has loaded it as a library. */
#include "compare/worker/requests/worker.h"

#include "common/output_file.h"
#include "common/paths.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

int lks_serve(int socket, lks_script_fn *load_script)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    anchor_paths();
    setvbuf(stdout, NULL, _IOLBF, 0);
    atexit(output_abandon_all); /* for a plug-in that calls exit */
    script_loader = load_script;
    return serve(socket);
}

void lks_excuse_time(double seconds)
{
    send_event(MESSAGE_COMPILED, &remark_schema, &(remark){.share = seconds});
}
