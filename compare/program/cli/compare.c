#include "compare/program/cli/settings.h"

#include "compare/program/charts/error_map.h"

#include <math.h>

static const option options[] = {{"--save", "DIR", "draw a map of the errors there"}, {NULL, NULL, NULL}};

static int print_verdict(const compare_reply *reply)
{
    const error_summary *error = &reply->error;
    bool vacuous = !reply->finding && reply->vacuous;
    printf("%-8s%s elements", reply->finding ? "FAIL" : vacuous ? "skip" : "pass", reply->shape);
    if (error->share == 0)
        printf(", all equal");
    else if (isfinite(error->share))
        printf("; error at most %.2g of the %s allowance, %.3g ULPs, relative L2 %.1e", error->share,
               basis_adjective(error->basis), error->ulps, error->relative_l2);
    putchar('\n');
    if (reply->finding)
        finding_print(stdout, reply->finding);
    return vacuous
               ? exit_status_of(failure(LKS_ERROR_UNAVAILABLE,
                                        "vacuous: an array of all zeros would pass, so this shows nothing"))
           : reply->finding ? EXIT_WRONG
                            : EXIT_WELL;
}

static lks_status ask(session *s, const arguments *a, compare_reply *reply)
{
    const char *save = option_text(a, "--save");
    if (a->count != 2)
        return bad_input("compare takes two files: lockstep compare EXPECTED ACTUAL");
    if (save)
        TRY(make_directories(save));
    TRY(read_session_settings(a, INFINITY, &s->settings));
    compare_request request = {a->words[0], a->words[1], (char *)save,
                               s->settings.has_tolerance ? &s->settings.tolerance : NULL};
    TRY(workers_query(&s->workers, "the worker", QUESTION(compare, &request, reply), INFINITY));
    return reply->map ? draw_error_map(save, reply->map) : success();
}

static int run(const arguments *a)
{
    session s = {0};
    compare_reply reply = {0};
    catch_interrupts();
    lks_status status = ask(&s, a, &reply);
    int code = status.code ? EXIT_WELL : print_verdict(&reply);
    compare_reply_clear(&reply);
    return graver_exit(session_close(&s, status), code);
}

static const command compare = {9,
                                "compare",
                                "EXPECTED ACTUAL",
                                "judge two arrays saved from any language",
                                {tolerance_options, options},
                                run};
COMMAND(compare);
