#include "compare/worker/causes/from_timing.h"

#include "compare/worker/causes/locate.h"

finding *explain_timed_call(const lks_problem *p, const judgement *seen, timed_evidence known)
{
    static const char *const causes[] = {
        [RIGHT_UNTIMED] =
            "it is right untimed: some calls skip work or reuse an answer, or there is a rare race",
        [WRONG_UNTIMED] = "it is wrong on that call's inputs untimed too, though it passed on others",
        [EARLIER_ANSWER] = "it hands back an earlier answer when its input has changed"};
    const char *name = p->buffers[seen->buffer].name;
    finding *f = seen->objection.code ? finding_new("%s is rejected: %s", name, seen->objection.message)
                 : seen->in_sample    ? finding_new("%s differs from the oracle", name)
                                      : finding_of_mismatch(name, &seen->comparison, &seen->mismatch);
    text_replace(&f->context, "in a timed call");
    finding_set_cause(f, EVIDENCE_OBSERVED, CAUSE_WHILE_TIMED, "%s", causes[known]);
    if (known == EARLIER_ANSWER)
        text_replace(&f->advice, "if that input never changes: lks_set_constant(buffer);");
    return f;
}
