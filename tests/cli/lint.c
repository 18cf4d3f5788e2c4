/* The rules of who may include whom. */
#include "tests/support/support.h"

Test(lint, an_include_may_only_reach_down_the_layers)
{
    static const struct {
        const char *folder, *header;
        int status;
    } includes[] = {{"compare/program/cli", "\"compare/program/check/job.h\"", 0},
                    {"compare/program/check", "\"compare/program/cli/command.h\"", 1},
                    {"compare/program/check", "\"compare/program/report/report.h\"", 1},
                    {"compare/program/cli", "<compare/worker/probe/probe.h>", 1},
                    {"compare/program/check", "\"../cli/command.h\"", 1},
                    {"compare/program/unlisted", "\"common/text.h\"", 1},
                    {"compare/worker/model", "\"fixtures/patterns.h\"", 0},
                    {"compare/files/radio", "\"fixtures/radio/simulator.h\"", 0},
                    {"compare/files/tomography", "\"fixtures/radio/simulator.h\"", 1},
                    {"compare/cases", "\"accel/runtime/occupancy.h\"", 1},
                    {"compare/records", "<jansson.h>", 0},
                    {"compare/worker/judge", "<jansson.h>", 1},
                    {"reference/gemm", "\"accel/gemm/split.cuh\"", 1}};
    for (size_t i = 0; i < COUNT_OF(includes); i++) {
        outcome linted = shell("ROOT=$PWD; cd $SCRATCH; mkdir -p %1$s; echo '#include %2$s' >%1$s/a.c; "
                               "$ROOT/ci/lint-includes %1$s/a.c",
                               includes[i].folder, includes[i].header);
        cr_assert_eq(linted.status, includes[i].status, "%s in %s: %s", includes[i].header,
                     includes[i].folder, linted.output);
    }
}
