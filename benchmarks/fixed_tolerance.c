/* The verdicts that a fixed tolerance gives on one uniform random input, at a case's default sizes: first
 * with the defaults of torch.testing.assert_close, and then with allclose at 1e-2.
 *
 * Usage: fixed-tolerance PLUGIN.so. It prints a variant to a line. A crash or an error counts as a failure.
 */
#include "compare/worker/device/variant_buffers.h"
#include "compare/worker/judge/inputs.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TORCH_PASSES = 1, ALLCLOSE_PASSES = 2 };

static bool is_close(const array *expected, const array *actual, double relative, double absolute)
{
    for (int64_t i = 0; i < array_scalars(expected); i++)
        if (!(fabsl(array_at(actual, i) - array_at(expected, i)) <=
              absolute + relative * fabsl(array_at(expected, i))))
            return false;
    return true;
}

static bool is_close_for_torch(const array *expected, const array *actual)
{
    const dtype *t = dtype_of(actual->type);
    double relative = t->digits > 24 ? 1e-7 : t->digits > 11 ? 1.3e-6 : t->digits > 8 ? 1e-3 : 1.6e-2;
    return t->real ? is_close(expected, actual, relative, t->digits > 24 ? 1e-7 : 1e-5)
                   : is_close(expected, actual, 0, 0);
}

static lks_status judge_variant(const lks_variant *v, int *passes)
{
    static lks_problem p;
    static variant_buffers reference, port;
    static array_set inputs, expected, actual;
    problem_init(&p, v->of, NULL);
    p.variant = v;
    TRY(problem_describe(&p));
    TRY(make_inputs(&p, PATTERN_SIGNED, 1, &inputs));
    TRY(buffers_open(&reference, &p, v->of->variants));
    TRY(buffers_compute(&reference, &inputs, &expected));
    TRY(buffers_open(&port, &p, v));
    TRY(buffers_compute(&port, &inputs, &actual));
    *passes = TORCH_PASSES | ALLCLOSE_PASSES;
    EACH_BUFFER (i, &p)
        if (is_written(&p.buffers[i]))
            *passes &= is_close_for_torch(&expected.at[i], &actual.at[i]) * TORCH_PASSES +
                       is_close(&expected.at[i], &actual.at[i], 1e-2, 1e-2) * ALLCLOSE_PASSES;
    return success();
}

int main(int argc, char **argv)
{
    static lks_registry registry = {.plugin = 1};
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    register_fn *add = library ? dlsym(library, "lks_plugin_register") : NULL;
    if (!add) {
        fprintf(stderr, "Usage: fixed-tolerance PLUGIN.so\n");
        return 2;
    }
    add(&registry);
    for (const lks_case *c = registry.cases; c; c = c->next)
        for (const lks_variant *v = c->variants->next; v; v = v->next) {
            int passes = 0, status = 0;
            if (!fork())
                _exit(judge_variant(v, &passes).code ? 0 : passes);
            wait(&status);
            passes = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
            printf("%s/%s %s %s\n", c->name, v->name, passes & TORCH_PASSES ? "pass" : "FAIL",
                   passes & ALLCLOSE_PASSES ? "pass" : "FAIL");
        }
    return 0;
}
