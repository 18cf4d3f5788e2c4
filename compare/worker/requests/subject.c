/* What a request is about: the cases, built in and plugged in, and the problem that it names. */
#include "compare/worker/requests/worker.h"

#include "common/paths.h"
#include "compare/worker/judge/shelf.h"
#include "compare/worker/problems/problems.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

extern register_fn *const first_built_in[] __asm__("__start_built_in_cases");
extern register_fn *const built_ins_end[] __asm__("__stop_built_in_cases");

static lks_registry registry;
static binding *bound;
lks_script_fn *script_loader;

lks_registry *worker_registry(void)
{
    if (!registry.cases)
        for (register_fn *const *add = first_built_in; add != built_ins_end; add++)
            (*add)(&registry);
    return &registry;
}

void forget_cases(void)
{
    shelf_clear();
    binding_free(bound);
    registry_free(&registry);
}

/* The loader lists the libraries that a plug-in brought with it after the plug-in itself. */
static void note_libraries(void *library)
{
    struct link_map *loaded = NULL;
    for (dlinfo(library, RTLD_DI_LINKMAP, (void *)&loaded); loaded; loaded = loaded->l_next)
        note_input(loaded->l_name);
}

static lks_status load_library(const char *path, const char *shown)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) { /* it may call cuBLAS or cuFFT without having been linked with them */
        gpu_backend()->load_libraries();
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    if (!library)
        return bad_input("%.150s can't be loaded: %.300s", shown, dlerror());
    note_libraries(library);
    int (*version)(void) = dlsym(library, "lks_plugin_version");
    register_fn *add = dlsym(library, "lks_plugin_register");
    if (!version || !add)
        return bad_input("%.300s is no plug-in: it has no LKS_PLUGIN(registry) { ... }", shown);
    if (version() > LKS_PLUGIN_VERSION)
        return bad_input("%.300s was built for a newer Lockstep than " LKS_VERSION, shown);
    registry.launch_error = dlsym(library, "lks_plugin_launch_error");
    registry.load_error = dlsym(library, "lks_plugin_load_error");
    add(&registry);
    return success();
}

static lks_status load_script(const char *path, const char *shown)
{
    registry.launch_error = registry.load_error = NULL;
    const char *complaint = script_loader(&registry, path);
    return complaint ? bad_input("%.100s can't be loaded: %.380s", shown, complaint) : success();
}

static lks_status load(const char *path, const char *shown)
{
    worker_registry()->plugin++;
    TRY(script_loader && text_ends_with(shown, ".py") ? load_script(path, shown) : load_library(path, shown));
    for (const lks_case *c = registry.cases; c; c = c->next)
        for (const lks_variant *v = c->variants; v; v = v->next)
            if (v->plugin == registry.plugin)
                return success();
    return bad_input("%.300s adds no case and no variant", shown);
}

static lks_status answer_load(const plugin_file *request, nothing *reply)
{
    (void)reply;
    return load(request->path, request->word);
}
REQUEST(load, answer_load);

lks_status binding_of(const subject *about, binding **b)
{
    const lks_case *c = find_case(worker_registry(), about->case_name);
    if (!c)
        return bad_input("there is no case '%s'", about->case_name);
    lks_status status = success();
    if (!bound || bound->of != c) {
        shelf_clear();
        binding_free(bound);
        bound = binding_new(c, &about->words);
        int plugins_folder = enter_first_folder();
        status = binding_open(bound);
        leave_first_folder(plugins_folder);
    }
    if (status.code) {
        binding_free(bound);
        bound = NULL;
    }
    *b = bound;
    return status;
}

lks_status problem_of(const subject *about, bool loaded, lks_problem *p)
{
    binding *b = NULL;
    TRY(binding_of(about, &b));
    if (loaded)
        TRY(binding_load(b));
    problem_init(p, b->of, &b->given);
    p->variant = find_variant(b->of, about->variant);
    if (!p->variant)
        return bad_input("%s has no variant '%s'", b->of->name, about->variant);
    TRY(problem_set_params(p, &about->params));
    TRY(problem_describe(p));
    return binding_fit(b, p);
}

lks_status named_problem_of(const subject *about, lks_problem *p)
{
    binding *b = NULL;
    TRY(binding_of(about, &b));
    TRY(binding_load(b));
    return sole_problem(b, find_variant(b->of, about->variant), p);
}
