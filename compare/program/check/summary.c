#include "compare/program/check/summary.h"

#include "common/exit_status.h"
#include "common/samples.h"

const result *commonest_skip(const job *j)
{
    text_set reasons = {0};
    int *counts = zeroed(j->results.count, sizeof *counts), most = 0;
    const result *best = NULL;
    EACH (r, j->results)
        if (r->verdict == VERDICT_SKIP && ++counts[set_add(&reasons, or_empty(r->reason))] > most) {
            most++;
            best = r;
        }
    set_free(&reasons);
    free(counts);
    return best;
}

static const char *why_skipped(const job *j)
{
    return commonest_skip(j) ? or_empty(commonest_skip(j)->reason) : "";
}

void print_diagnosis(FILE *out, const diagnosis *d)
{
    char *params = values_text(&d->params, NULL);
    print_finding_field(out, "problem", params);
    free(params);
    finding_print(out, &d->finding);
    print_finding_field(out, "saved", d->saved);
    print_finding_field(out, "replay", d->replay);
    if (d->reproduced == SAID_NO)
        print_finding_field(out, "",
                            "(alone it did not fail again: it depends on timing, or on the calls before it)");
}

static int count_beyond_oracle(const job *j)
{
    int count = 0;
    EACH (r, j->results)
        count += r->beyond_oracle;
    return count;
}

/* Without an oracle, the reference or its stand-in is compared with nothing but itself. */
static bool is_independent(const job *j)
{
    bool own_judge = j->target->variant->is_reference;
    if (j->results.count && !own_judge)
        own_judge = text_is(j->results.at->stand_in, j->target->variant->name);
    return !own_judge ||
           (j->target->of->has_oracle && count_beyond_oracle(j) < count_verdicts(j, VERDICT_PASS));
}

/* The median over the problems that passed. */
static double typical_allowance(const job *j)
{
    real_list all = {0};
    EACH (r, j->results)
        if (has_passed(r) && r->error)
            LIST_ADD(all, r->error->allowance);
    double median = quantile(all.at, all.count, 0.5);
    free(all.at);
    return median;
}

/* What takes away from a pass. */
static void print_reservations(const job *j, int passed, int skipped)
{
    const double wide_allowance = 0.05; /* several steps of the coarsest type, bfloat16 */
    const result *fragile = NULL;
    int fragile_count = 0;
    EACH (r, j->results)
        if (r->fragile && fragile_count++ == 0)
            fragile = r;
    if (fragile) {
        char *params = values_text(&fragile->params, NULL),
             *line = text_of("%s (at %s", fragile->fragile, params);
        text_add(&line, fragile_count > 1 ? ", and %d other problem%s)" : ")", fragile_count - 1,
                 plural(fragile_count - 1));
        print_finding_field(stdout, "fragile", line);
        free(params);
        free(line);
    }
    if (is_independent(j) && typical_allowance(j) > wide_allowance)
        printf(
            "    warning  this is a weak pass: an error of %.2g of the outputs' size would have passed too\n",
            typical_allowance(j));
    if (skipped > passed)
        printf("    warning  this is a weak pass: %d of its %d problems were skipped\n", skipped,
               skipped + passed);
}

static void print_accuracy(const job *j)
{
    error_summary worst = {0};
    bool varies = false, by_checker = false;
    EACH (r, j->results) {
        worst = has_passed(r) && r->error && r->error->share > worst.share ? *r->error : worst;
        varies = varies || r->repeatable == SAID_NO;
        by_checker = by_checker || (r->error && r->error->basis == BASIS_CHECKER);
    }
    if (!is_independent(j))
        printf("; with no oracle, only for its bounds and repeatability");
    else if (worst.share > 0)
        printf("; error at most %.2g of the %s allowance", worst.share, basis_adjective(worst.basis));
    else
        printf(by_checker ? "; by the case's own test" : "; exact");
    if (is_independent(j) && worst.share > 0 && typical_allowance(j) > 0)
        printf(", which is typically %.1e of the outputs' size", typical_allowance(j));
    if (is_independent(j) && count_beyond_oracle(j))
        printf("; %d too large for the oracle", count_beyond_oracle(j));
    if (j->target->variant->precision)
        printf("; declares %s", j->target->variant->precision);
    if (varies)
        printf("; its bits change from call to call");
}

void print_job(const job *j, bool finished, int width)
{
    int passed = count_verdicts(j, VERDICT_PASS), skipped = count_verdicts(j, VERDICT_SKIP),
        failed = j->results.count - passed - skipped;
    if (!j->results.count)
        return;
    if (!finished && !failed) {
        printf("stopped %-*s  no verdict, after %d of %d problem%s\n", width, j->name, j->results.count,
               j->problems.count, plural(j->problems.count));
        return;
    }
    verdict v = j->diagnosis ? j->diagnosis->verdict : VERDICT_FAIL;
    printf("%-8s%-*s  ",
           !failed                ? passed ? "pass" : "skip"
           : v == VERDICT_CRASH   ? "CRASH"
           : v == VERDICT_TIMEOUT ? "TIMEOUT"
                                  : "FAIL",
           width, j->name);
    if (failed) {
        printf("%d of %d problem%s failed\n", failed, failed + passed, plural(failed + passed));
        if (j->diagnosis)
            print_diagnosis(stdout, j->diagnosis);
    } else if (passed) {
        printf("%d problem%s", passed, plural(passed));
        print_accuracy(j);
        if (skipped)
            printf("; %d skipped (%s)", skipped, why_skipped(j));
        int64_t set_aside = 0;
        EACH (r, j->results)
            set_aside += r->set_aside;
        if (set_aside)
            printf("; %lld set%s of hard data set aside, since the reference itself breaks there",
                   (long long)set_aside, plural(set_aside));
        putchar('\n');
        print_reservations(j, passed, skipped);
    } else {
        puts(why_skipped(j));
    }
}

const result *reference_failure(const job *j)
{
    EACH (r, j->results)
        if (r->blocked == BLOCKED_BY_REFERENCE && !j->diagnosis)
            return r;
    return NULL;
}

/* What kept the job from being judged, if that matters to the exit status. */
static lks_status obstacle_in(const job *j)
{
    if (reference_failure(j))
        return failure(LKS_ERROR_FAILED, "%.100s: %.380s", j->name, or_empty(reference_failure(j)->reason));
    EACH (r, j->results)
        if (r->blocked)
            return failure(LKS_ERROR_UNAVAILABLE, "%.100s: %.380s", j->name, or_empty(r->reason));
    if (!count_verdicts(j, VERDICT_PASS) && commonest_skip(j) && commonest_skip(j)->skipped == SKIP_VACUOUS)
        return failure(LKS_ERROR_UNAVAILABLE, "%.100s was not really checked, since all zeros would pass",
                       j->name);
    return success();
}

bool show_something(const job *first, const job *end)
{
    for (const job *j = first; j < end; j++) {
        bool asked_about = !j->session->plugins.count || j->target->variant->plugin || j->target->named;
        if (!j->diagnosis && count_verdicts(j, VERDICT_PASS) &&
            (j->session->settings.timed || (asked_about && is_independent(j))))
            return true;
    }
    return false;
}

int conclude_jobs(const job *first, const job *end)
{
    const session *s = first->session;
    int passed = 0, failed = 0, skipped = 0, unjudged = 0;
    lks_status obstacle = success();
    for (const job *j = first; j < end; j++) {
        bool passes = !j->diagnosis && count_verdicts(j, VERDICT_PASS);
        passed += passes;
        failed += j->diagnosis != NULL;
        skipped += !passes && !j->diagnosis;
        lks_status own = j->diagnosis ? success() : obstacle_in(j);
        unjudged += own.code == LKS_ERROR_FAILED;
        obstacle = !obstacle.code || own.code == LKS_ERROR_FAILED ? own : obstacle;
    }
    printf("%d passed, %d failed, %d skipped", passed, failed, skipped);
    if (unjudged)
        printf("; but a reference broke, so %d variant%s could not be checked in full", unjudged,
               plural(unjudged));
    printf(" (seed %lld)\n", (long long)s->settings.seed);
    if (failed)
        return EXIT_WRONG;
    if (!obstacle.code && !show_something(first, end) && !first->settings->shard)
        obstacle =
            failure(LKS_ERROR_UNAVAILABLE, "nothing could be checked%s",
                    skipped ? "" : ": there is no variant and no oracle to compare the reference with");
    return exit_status_of(obstacle);
}
