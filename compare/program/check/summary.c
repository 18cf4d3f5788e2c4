/* The verdicts, as they are printed, and the exit status that follows from them. */
#include "compare/program/check/check_run.h"

#include "compare/records/json_finding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *skip_reason(const job *j)
{
    json_t *counts = json_object(), *result;
    const char *best = "";
    size_t index;
    json_array_foreach (j->results, index, result) {
        const char *reason = get_text(result, "reason");
        if (!field_is(result, "verdict", "skip"))
            continue;
        put(counts, reason, json_integer(get_integer(counts, reason) + 1));
        best = get_integer(counts, reason) > get_integer(counts, best) ? reason : best;
    }
    json_decref(counts);
    return best;
}

void print_diagnosis(FILE *out, const json_t *diagnosis)
{
    char *params = params_as_text(json_object_get(diagnosis, "params"), NULL);
    json_print_finding_field(out, "problem", params);
    free(params);
    json_finding_print(out, json_object_get(diagnosis, "finding"));

    json_print_finding_field(out, "saved", get_text(diagnosis, "saved"));
    json_print_finding_field(out, "replay", get_text(diagnosis, "replay"));
    if (json_is_false(json_object_get(diagnosis, "reproduced")))
        json_print_finding_field(out, "",
                            "(alone it did not fail again: it depends on timing, or on the calls before it)");
}

static int count_beyond_oracle(const job *j)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(j->results); i++)
        count += get_flag(json_array_get(j->results, i), "beyond_oracle");
    return count;
}

/* Without an oracle, the reference is compared with nothing but itself. */
static bool is_independent(const job *j)
{
    return !target_is_reference(j->target) ||
           (get_flag(j->target->of, "oracle") && count_beyond_oracle(j) < count_verdicts(j, "pass"));
}

static void print_accuracy(const job *j)
{
    const json_t *worst = NULL;
    bool varies = false;
    for (size_t i = 0; i < json_array_size(j->results); i++) {
        const json_t *result = json_array_get(j->results, i), *error = json_object_get(result, "error");
        worst = has_passed(result) && (!worst || get_number(error, "share") > get_number(worst, "share"))
                    ? error
                    : worst;
        varies = varies || json_is_false(json_object_get(result, "repeatable"));
    }
    if (!is_independent(j))
        printf("; with no oracle, only for its bounds and repeatability");
    else if (get_number(worst, "share") > 0)
        printf("; error at most %.2g of the %s allowance", get_number(worst, "share"),
               field_is(worst, "basis", "user") ? "user's" : get_text(worst, "basis"));
    else
        printf("; exact");
    if (is_independent(j) && count_beyond_oracle(j))
        printf("; %d too large for the oracle", count_beyond_oracle(j));
    if (json_object_get(j->target->variant, "precision"))
        printf("; declares %s", get_text(j->target->variant, "precision"));
    if (varies)
        printf("; its bits change from call to call");
}

void print_job(const check_run *c, const job *j)
{
    int total = (int)json_array_size(j->results), passed = count_verdicts(j, "pass"),
        skipped = count_verdicts(j, "skip");
    int width = 0, failed = total - passed - skipped;
    for (int i = 0; i < c->job_count; i++)
        width = GREATER(width, (int)strlen(c->jobs[i].name));
    if (!total)
        return;
    const char *verdict = j->diagnosis ? get_text(j->diagnosis, "verdict") : "fail";
    printf("%-8s%-*s  ",
           !failed                       ? passed ? "pass" : "skip"
           : text_is(verdict, "crash")   ? "CRASH"
           : text_is(verdict, "timeout") ? "TIMEOUT"
                                         : "FAIL",
           width, j->name);
    if (failed) {
        printf("%d of %d problem%s failed\n", failed, failed + passed, plural(failed + passed));
        print_diagnosis(stdout, j->diagnosis);
    } else if (passed) {
        printf("%d problem%s", passed, plural(passed));
        print_accuracy(j);
        if (skipped)
            printf("; %d skipped (%s)", skipped, skip_reason(j));
        putchar('\n');
    } else {
        puts(skip_reason(j));
    }
    fflush(stdout);
}

/* What kept the job from being judged, if that matters to the exit status. */
static lks_status obstacle_in(const job *j)
{
    size_t index;
    json_t *result;
    json_array_foreach (j->results, index, result)
        if (json_object_get(result, "blocked"))
            return failure(field_is(result, "blocked", "reference") ? LKS_ERROR_FAILED
                                                                    : LKS_ERROR_UNAVAILABLE,
                           "%.100s: %.380s", j->name, get_text(result, "reason"));
    if (!count_verdicts(j, "pass") && strncmp(skip_reason(j), "vacuous", 7) == 0)
        return failure(LKS_ERROR_UNAVAILABLE, "%.100s was not really checked, since all zeros would pass",
                       j->name);
    return success();
}

int conclude_campaign(const check_run *c)
{
    int passed = 0, failed = 0, skipped = 0;
    bool shown = false;
    lks_status obstacle = success();
    for (const job *j = c->jobs; j < c->jobs + c->job_count; j++) {
        bool passes = !j->diagnosis && count_verdicts(j, "pass");
        bool asked_about = !json_array_size(c->session.plugins) ||
                           get_integer(j->target->variant, "plugin") || j->target->named;
        passed += passes;
        failed += j->diagnosis != NULL;
        skipped += !passes && !j->diagnosis;
        shown = shown || (passes && (c->timed || (asked_about && is_independent(j))));
        lks_status own = j->diagnosis ? success() : obstacle_in(j);
        obstacle = !obstacle.code || own.code == LKS_ERROR_FAILED ? own : obstacle;
    }
    printf("%d passed, %d failed, %d skipped (seed %lld)\n", passed, failed, skipped,
           (long long)c->session.seed);
    if (failed)
        return EXIT_WRONG;
    if (!obstacle.code && !shown && !c->shard.count)
        obstacle =
            failure(LKS_ERROR_UNAVAILABLE, "nothing could be checked%s",
                    skipped ? "" : ": there is no variant and no oracle to compare the reference with");
    return exit_status_of(obstacle);
}
