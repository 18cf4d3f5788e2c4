#include "common/exit_status.h"

#include "common/text.h"

int exit_status_of(lks_status status)
{
    if (!status.code)
        return EXIT_WELL;
    fflush(stdout);
    fprintf(stderr, "lockstep: %s\n", text_make_plain(status.message));
    return status.code == LKS_ERROR_ARGUMENT ? EXIT_USAGE
           : status.code == LKS_ERROR_FAILED ? EXIT_WRONG
                                             : EXIT_UNABLE;
}

int graver_exit(int a, int b)
{
    static const int gravity[] = {[EXIT_WELL] = 0, [EXIT_UNABLE] = 1, [EXIT_WRONG] = 2, [EXIT_USAGE] = 3};
    return gravity[a] >= gravity[b] ? a : b;
}
