#include "tests/support/support.h"

#define SMALL "height=20 width=23 planes=2 batch=2 lenslet=3 side=7 symmetry=mirror,none"

/* A check changes the PSF under one set-up, so these also show that the plan follows it. */
Test(lightfield_case, the_references_pass_their_checks)
{
    shell_exits(0, "lockstep check lf-project/reference " SMALL);
    shell_exits(0, "lockstep check lf-backproject/reference adjoint=exact,stored " SMALL);
    shell_exits(0, "lockstep check lf-deconvolve/reference method=isra,rl mask=no,yes " SMALL);
}

Test(lightfield_case, a_deconvolution_too_long_for_the_oracle_is_still_judged)
{
    const char *port = write_scratch(
        "port.c", "#include <lockstep.h>\n"
                  "static int flat(lks_problem *p) {\n"
                  "    for (int i = 0; i < 20 * 23 * 2 * 2; i++)\n"
                  "        ((float *)lks_data(p, \"volume\"))[i] = 0.25f;\n"
                  "    return 0;\n"
                  "}\n"
                  "LKS_PLUGIN(registry) {\n"
                  "    lks_case *c = lks_find_case(registry, \"lf-deconvolve\");\n"
                  "    lks_accept(lks_add_variant(c, \"flat\", LKS_HOST, flat), \"iterations\", \"*\");\n"
                  "}\n");
    assert_has(shell_exits(1, "lockstep check %s lf-deconvolve/flat iterations=40 " SMALL, port), "volume[");
}

Test(lightfield_case, even_sizes_are_refused)
{
    assert_has(shell_exits(2, "lockstep check lf-project lenslet=4"), "N, is 4; it must be odd");
    assert_has(shell_exits(2, "lockstep check lf-project side=4"), "S, is 4; it must be odd");
}
