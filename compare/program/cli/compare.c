#include "compare/program/workers/session.h"
#include "compare/records/json_finding.h"

#include <math.h>

static const option options[] = {{"--save", "DIR", "draw a map of the errors there"}, {NULL, NULL, NULL}};

static int print_verdict(const json_t *reply)
{
    const json_t *finding = json_object_get(reply, "finding");
    bool vacuous = !finding && get_flag(reply, "vacuous");
    printf("%-8s%s elements", finding ? "FAIL" : vacuous ? "skip" : "pass", get_text(reply, "shape"));
    if (get_number(reply, "share") == 0)
        printf(", all equal");
    else if (isfinite(get_number(reply, "share")))
        printf("; error at most %.2g of the %s allowance, %.3g ULPs, relative L2 %.1e",
               get_number(reply, "share"),
               field_is(reply, "basis", "user") ? "user's" : get_text(reply, "basis"),
               get_number(reply, "ulps"), get_number(reply, "relative_l2"));
    putchar('\n');
    if (finding)
        json_finding_print(stdout, finding);
    return vacuous
               ? exit_status_of(failure(LKS_ERROR_UNAVAILABLE,
                                        "vacuous: an array of all zeros would pass, so this shows nothing"))
           : finding ? EXIT_WRONG
                     : EXIT_WELL;
}

static lks_status ask(session *s, const arguments *a, json_t **reply)
{
    const char *save = option_text(a, "--save");
    if (a->count != 2)
        return bad_input("compare takes two files: lockstep compare EXPECTED ACTUAL");
    if (save)
        TRY(make_directories(save));
    json_t *tolerance = NULL;
    TRY(read_tolerance(a, &tolerance));
    return session_query(s,
                         json_pack("{ss s[oo] so so*}", "request", "compare", "files",
                                   json_bytes(a->words[0]), json_bytes(a->words[1]), "save",
                                   json_bytes(save ? save : ""), "tolerance", tolerance),
                         INFINITY, reply);
}

static int run(const arguments *a)
{
    session s = {.arguments = a};
    json_t *reply = NULL;
    catch_interrupts();
    lks_status status = ask(&s, a, &reply);
    int verdict = status.code ? EXIT_WELL : print_verdict(reply);
    json_decref(reply);
    return graver_exit(session_close(&s, status), verdict);
}

static const command compare = {9,
                                "compare",
                                "EXPECTED ACTUAL",
                                "judge two arrays saved from any language",
                                {tolerance_options, options},
                                run};
COMMAND(compare);
