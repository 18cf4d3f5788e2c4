/* What a request is about: the cases, built in and plugged in, and the problem that it names. */
#include "compare/worker/requests/worker.h"

#include "compare/cases/cases.h"
#include "compare/worker/problems/problems.h"

#include <dlfcn.h>
#include <stdlib.h>

extern built_in_fn *const first_built_in[] __asm__("__start_built_in_cases");
extern built_in_fn *const built_ins_end[] __asm__("__stop_built_in_cases");

static lks_registry registry;
static binding *bound;

lks_registry *worker_registry(void)
{
    if (!registry.cases)
        for (built_in_fn *const *add = first_built_in; add != built_ins_end; add++)
            (*add)(&registry);
    return &registry;
}

void forget_cases(void)
{
    binding_free(bound);
    registry_free(&registry);
}

static lks_status load(const char *path, const char *shown)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return bad_input("%.150s can't be loaded: %.300s", shown, dlerror());
    int (*version)(void) = dlsym(library, "lks_plugin_version");
    built_in_fn *add = dlsym(library, "lks_plugin_register");
    if (!version || !add)
        return bad_input("%.300s is no plug-in: it has no LKS_PLUGIN(registry) { ... }", shown);
    if (version() > LKS_PLUGIN_VERSION)
        return bad_input("%.300s was built for a newer Lockstep than " LKS_VERSION, shown);
    worker_registry()->plugin++;
    registry.launch_error = dlsym(library, "lks_plugin_launch_error");
    add(&registry);
    for (const lks_case *c = registry.cases; c; c = c->next)
        for (const lks_variant *v = c->variants; v; v = v->next)
            if (v->plugin == registry.plugin)
                return success();
    return bad_input("%.300s adds no case and no variant", shown);
}

static lks_status answer_load(const json_t *request, json_t *reply)
{
    (void)reply;
    char *path = json_bytes_of(json_object_get(request, "path"));
    lks_status status = load(path, get_text(request, "name"));
    free(path);
    return status;
}
REQUEST("load", answer_load);

lks_status binding_of(const json_t *request, binding **b)
{
    const lks_case *c = find_case(worker_registry(), get_text(request, "case"));
    if (!c)
        return bad_input("there is no case '%s'", get_text(request, "case"));
    lks_status status = success();
    if (!bound || bound->of != c) {
        binding_free(bound);
        bound = binding_new(c, json_object_get(request, "words"));
        status = binding_open(bound);
    }
    if (status.code) {
        binding_free(bound);
        bound = NULL;
    }
    *b = bound;
    return status;
}

lks_status problem_of(const json_t *request, lks_problem *p)
{
    binding *b = NULL;
    TRY(binding_of(request, &b));
    TRY(binding_load(b));
    problem_init(p, b->of, &b->given);
    p->variant = find_variant(b->of, get_text(request, "variant"));
    if (!p->variant)
        return bad_input("%s has no variant '%s'", b->of->name, get_text(request, "variant"));
    TRY(problem_set_params(p, json_object_get(request, "params")));
    TRY(problem_describe(p));
    return binding_fit(b, p);
}

lks_status named_problem_of(const json_t *request, lks_problem *p)
{
    binding *b = NULL;
    TRY(binding_of(request, &b));
    TRY(binding_load(b));
    return sole_problem(b, find_variant(b->of, get_text(request, "variant")), p);
}

static void announce(json_t *suspicion)
{
    send_event("announce", suspicion);
}

static void convict(json_t *finding)
{
    send_event("finding", finding);
}

check_options check_options_of(const json_t *request)
{
    const json_t *tolerance = json_object_get(request, "tolerance");
    return (check_options){.seed = get_integer(request, "seed"),
                           .has_tolerance = tolerance,
                           .absolute = get_number(tolerance, "absolute"),
                           .relative = get_number(tolerance, "relative"),
                           .soak = get_flag(request, "soak"),
                           .timed = get_flag(request, "timed"),
                           .warm = get_flag(request, "warm"),
                           .announce = announce,
                           .convict = convict};
}
