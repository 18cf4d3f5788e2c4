/* A small plug-in in the test's folder, which multiplies by FACTOR where its reference multiplies by 2. */
#ifndef TESTS_SUPPORT_PLUGINS_H
#define TESTS_SUPPORT_PLUGINS_H

#include "tests/support/support.h"

#define IN_SCRATCH "ROOT=$PWD; cd $SCRATCH; export LOCKSTEP_CACHE=$SCRATCH/cache; "

/* `before` may define FACTOR, the port's; the reference's is 2. */
static inline void write_plugin(const char *name, const char *before, const char *registering)
{
    write_scratch(
        name, until_the_end(text_of("%s\n#include <lockstep.h>\n#ifndef FACTOR\n#define FACTOR 2\n#endif\n"
                                    "static void describe(lks_problem *p) { lks_input(p, \"x\", LKS_I32, "
                                    "LKS_SHAPE(lks_int(p, \"n\")));\n"
                                    "    lks_output(p, \"y\", LKS_I32, LKS_SHAPE(lks_int(p, \"n\"))); }\n"
                                    "static int times(lks_problem *p, unsigned factor) { for (int i = 0; i < "
                                    "lks_int(p, \"n\"); i++)\n"
                                    "    ((unsigned *)lks_data(p, \"y\"))[i] = factor * ((unsigned "
                                    "*)lks_data(p, \"x\"))[i]; return 0; }\n"
                                    "static int reference(lks_problem *p) { return times(p, 2); }\n"
                                    "static int port(lks_problem *p) { return times(p, FACTOR); }\n"
                                    "LKS_PLUGIN(registry) { %s }\n",
                                    before, registering)));
}

#define CASE(name)                                                                                           \
    "lks_case *c = lks_add_case(registry, " name ", describe, reference); lks_add_size(c, \"n\", 1, 9);"
#define USUAL CASE("\"twice\"") "lks_add_variant(c, \"port\", LKS_HOST, port);"

#endif
