#include "tests/support/support.h"

/* The reference fails unless `middle` is where it should be, to within an offset that check tries. */
static const char plugin[] =
    "#include <lockstep.h>\n"
    "static void describe(lks_problem *p) { lks_output(p, \"y\", LKS_I32, LKS_SHAPE(lks_int(p, \"twice\"))); "
    "}\n"
    "static int fill(lks_problem *p) {\n"
    "    double off = lks_real(p, \"middle\") - (lks_int(p, \"n\") - 1) / 2.0;\n"
    "    for (int i = 0; i < lks_int(p, \"twice\"); i++) ((int *)lks_data(p, \"y\"))[i] = 1;\n"
    "    return off == 0 || off == 0.25 ? 0 : lks_fail(p, \"off by %g\", off);\n"
    "}\n"
    "LKS_PLUGIN(r) {\n"
    "    lks_case *c = lks_add_case(r, \"follows\", describe, fill);\n"
    "    lks_add_size(c, \"n\", 1, 4); lks_add_size(c, \"twice\", 1, 4); lks_add_real(c, \"middle\", "
    "\"0,0.25\");\n"
    "    lks_add_variant(c, \"again\", LKS_HOST, fill);\n"
    "    lks_follow(c, \"twice\", \"n\", 2, 0); lks_follow(c, \"middle\", \"n\", 0.5, -0.5);\n"
    "}\n";

Test(follow, a_default_follows_its_size_unless_it_is_named)
{
    const char *source = write_scratch("follows.c", plugin), *results = scratch_path("results.jsonl");
    shell_exits(0, "lockstep check %s n=9 -o %s", source, results);
    json_t *params = json_object_get(json_array_get(read_records(results, "result"), 0), "params");
    cr_assert_eq(json_integer_value(json_object_get(params, "twice")), 18);
    cr_assert_null(json_object_get(params, "middle"));
    assert_has(shell("lockstep check %s n=1 middle=7", source).output, "off by 7");
    shell_exits(0, "lockstep check %s -o %s", source, results);
    assert_has(read_whole(results), ".25");
}
