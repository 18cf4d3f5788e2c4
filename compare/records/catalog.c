#include "compare/records/catalog.h"

/* clang-format off */
WORDS(parameter_word, "size", "integer", "real", "choice")
/* clang-format on */

#define RECORD parameter_info
SCHEMA(FIELD(name, 0), WORD(kind, parameter_word), FIELD(usual, 0), FIELD(lo, 0), FIELD(hi, 0),
       FIELD(choices, 0));
#undef RECORD

#define RECORD tuning_info
SCHEMA(FIELD(name, 0), FIELD(values, 0));
#undef RECORD

#define RECORD variant_info
SCHEMA(FIELD(name, 0), FIELD(backend, 0), FIELD(sanitizer, 0), FIELD(plugin, 0), FIELD(is_reference, 0),
       FIELD(on_gpu, 0), FIELD(peer, 0), FIELD(preferred, 0), FIELD(precision, 0), FIELD(multiples, 0),
       FIELD(accepts, 0), PART(tunings, tuning_info, LIST), FIELD(trusted, 0));
#undef RECORD

#define RECORD case_info
SCHEMA(FIELD(name, 0), FIELD(has_oracle, 0), PART(parameters, parameter_info, LIST),
       PART(variants, variant_info, LIST));
#undef RECORD

#define RECORD catalog
SCHEMA(PART(cases, case_info, LIST));
#undef RECORD

#define RECORD buffer_info
SCHEMA(FIELD(name, 0), FIELD(role, 0), FIELD(type, 0), FIELD(shape, 0));
#undef RECORD

#define RECORD buffer_list
SCHEMA(PART(buffers, buffer_info, LIST));
#undef RECORD

#define RECORD planned_problem
SCHEMA(FIELD(params, 0), FIELD(elements, 0), FIELD(flops, 0), FIELD(chosen, 0), FIELD(axis, 0),
       FIELD(control, 0), FIELD(companion, 0), FIELD(costly, 0));
#undef RECORD

#define RECORD problem_plan
SCHEMA(PART(problems, planned_problem, LIST), FIELD(tunings, 0));
#undef RECORD

void add_defaults(const case_info *c, named_values *defaults)
{
    EACH (p, c->parameters)
        LIST_ADD(*defaults, (named_value){.name = text_of("%s/%s", c->name, p->name),
                                          .text = text_copy(or_empty(p->usual))});
}
