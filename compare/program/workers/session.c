#include "compare/program/workers/session.h"

#include "common/exit_status.h"
#include "common/paths.h"
#include "compare/program/plugins/compile.h"
#include "compare/program/workers/progress.h"
#include "compare/program/workers/python.h"
#include "compare/program/workers/targets.h"

#include <math.h>
#include <unistd.h>

/* Opening a GPU can take a while, which is not the variant's doing. */
static const double start_up_timeout = 120;

subject subject_of(const session *s, const target *t, const named_values *params)
{
    const named_value *stand_in = values_find(&s->stand_ins, t->of->name);
    return (subject){.stand_in = stand_in ? stand_in->text : NULL,
                     .always_stands_in = s->settings.stand_in,
                     .case_name = t->of->name,
                     .variant = t->variant->name,
                     .words = s->words,
                     .params = params ? *params : (named_values){0},
                     .seed = s->settings.seed,
                     .tolerance = s->settings.has_tolerance ? (tolerance *)&s->settings.tolerance : NULL};
}

lks_status session_query(session *s, const target *t, question q)
{
    return workers_query(&s->workers, t->of->name, q, s->settings.timeout);
}

static lks_status add_plugin(session *s, const char *path)
{
    plugin_file plugin = {.word = text_copy(path)};

    lks_status status = compile_plugin(path, &s->here, &plugin.path);
    EACH (earlier, s->plugins)
        if (!status.code && text_is(earlier->path, plugin.path))
            status = bad_input("%.300s is named twice", path);
    LIST_ADD(s->plugins, plugin);
    return status.code ? status : workers_ready(&s->workers, FOR_RUNNER);
}

static bool names_plugin(const char *word)
{
    return is_plugin_name(word) && (!strchr(word, '=') || access(word, F_OK) == 0);
}

/* With a script among the plug-ins, they are all loaded under its interpreter. Rivals share one, so that
 * their workers are alike. */
static lks_status choose_interpreter(session *s)
{
    text_list plugins = {0};
    bool scripted = false;
    for (char **word = s->settings.words; word < s->settings.words + s->settings.word_count; word++)
        if (names_plugin(*word))
            texts_add(&plugins, *word);
    if (s->settings.rival)
        texts_add(&plugins, s->settings.rival);
    EACH (plugin, plugins)
        scripted = scripted || text_ends_with(*plugin, ".py");
    lks_status status = success();
    if (scripted && !python_is_open()) {
        retire_runner(&s->workers, USUAL_PATIENCE);
        status = python_open(&plugins, !s->machine.no_gpu, s->settings.timed);
    }
    texts_free(&plugins);
    return status;
}

static lks_status read_words(session *s, text_list *patterns)
{
    TRY(choose_interpreter(s));
    for (char **word = s->settings.words; word < s->settings.words + s->settings.word_count; word++)
        if (names_plugin(*word))
            TRY(add_plugin(s, *word));
        else
            texts_add(strchr(*word, '=') ? &s->words : patterns, *word);
    return success();
}

lks_status session_describe_machine(session *s)
{
    machine now = {0};
    retire_runner(&s->workers, USUAL_PATIENCE);
    lks_status status =
        workers_query(&s->workers, "the worker", QUESTION(machine, &(nothing){0}, &now), start_up_timeout);
    if (status.code)
        return with_code(LKS_ERROR_UNAVAILABLE, status);
    machine_clear(&s->machine);
    s->machine = now;
    s->here = (compile_target){.cpu = now.cpu.name, .capability = now.gpu ? now.gpu->capability : NULL};
    return success();
}

/* OpenBLAS picks its kernel as it is loaded, so the choice reaches the workers through the environment. */
static lks_status mend_openblas(session *s)
{
    static char before[32], chosen[32];
    const blas_info *blas = &s->machine.openblas;
    if (blas->better_kernel && !getenv("OPENBLAS_CORETYPE")) {
        snprintf(before, sizeof before, "%s", blas->kernel);
        snprintf(chosen, sizeof chosen, "%s", blas->better_kernel);
        setenv("OPENBLAS_CORETYPE", chosen, 1);
        TRY(session_describe_machine(s));
    }
    if (*chosen && !blas->better_kernel)
        texts_addf(&s->machine.warnings,
                   "OpenBLAS fell back on its %s kernel, so the workers get OPENBLAS_CORETYPE=%s", before,
                   chosen);
    return success();
}

lks_status session_open(session *s, const session_settings *settings)
{
    *s = (session){.settings = *settings,
                   .workers = {.plugins = &s->plugins,
                               .here = &s->here,
                               .load_timeout = fmax(settings->timeout, 10),
                               .timed = settings->timed}};
    catch_interrupts();
    s->first_code = count_noted_inputs();
    for (int i = 0; i < settings->word_count; i++)
        if (strchr(settings->words[i], '='))
            share_standard_output(strchr(settings->words[i], '=') + 1);
    TRY(session_describe_machine(s));
    TRY(mend_openblas(s));

    text_list patterns = {0};
    lks_status status = read_words(s, &patterns);
    if (!status.code)
        status = workers_query(&s->workers, "the worker", QUESTION(catalog, &(nothing){0}, &s->catalog),
                               start_up_timeout);
    if (!status.code)
        status = choose_targets(s, &patterns);
    texts_free(&patterns);
    s->first_data = count_noted_inputs();
    if (!status.code && settings->require_gpu && s->machine.no_gpu)
        return failure(LKS_ERROR_UNAVAILABLE, "%s", s->machine.no_gpu);
    return status;
}

lks_status session_try_gpu(session *s)
{
    if (!s->settings.require_gpu)
        return success();
    bool any = false;
    EACH (t, s->targets)
        any = any || t->variant->on_gpu;
    if (!any)
        return failure(LKS_ERROR_UNAVAILABLE, "--require-gpu was given, and no target is a CUDA variant");
    lks_status status =
        workers_query(&s->workers, "the worker", QUESTION(try_gpu, &(nothing){0}, NULL), start_up_timeout);
    retire_runner(&s->workers, USUAL_PATIENCE);
    return status.code ? with_code(LKS_ERROR_UNAVAILABLE, status) : status;
}

lks_status session_require_ran(const session *s, bool ran)
{
    return ran || !s->settings.require_gpu
               ? success()
               : failure(LKS_ERROR_UNAVAILABLE, "--require-gpu was given, and no CUDA variant could run");
}

lks_status session_begin_results(session *s, const run_start *own)
{
    if (!s->settings.results_path)
        return success();
    if (!s->results.file.stream) /* --resume opens it first */
        TRY(results_open(&s->results, s->settings.results_path));
    figure date = date_figure();
    run_start start = own ? *own : (run_start){0};
    start.format = RESULTS_FORMAT;
    start.command = (char *)s->settings.command;
    start.seed = s->settings.seed;
    start.version = LKS_VERSION;
    start.date = date.text;
    start.machine = s->machine;
    EACH (t, s->targets)
        if (t == s->targets.at || t->of != t[-1].of)
            add_defaults(t->of, &start.defaults);
    lks_status status = results_write(&s->results, "run", &run_start_schema, &start);
    values_clear(&start.defaults);
    return status;
}

int session_close(session *s, lks_status status)
{
    progress_end();
    workers_close(&s->workers);
    python_close();
    lks_status closed = results_close(&s->results);
    EACH (plugin, s->plugins)
        plugin_file_clear(plugin);
    free(s->plugins.at);
    texts_free(&s->words);
    values_clear(&s->stand_ins);
    machine_clear(&s->machine);
    catalog_clear(&s->catalog);
    free(s->targets.at);
    pass_on_interrupt();
    return exit_status_of(status.code ? status : closed);
}

const char *baseline_of(const session *s, const case_info *of)
{
    const char *wanted = s->settings.baseline_name ? s->settings.baseline_name : s->settings.stand_in;
    EACH (v, of->variants)
        if (wanted && text_is(v->name, wanted))
            return v->name;
    return of->variants.at->name;
}

const char *target_obstacle(const session *s, const target *t)
{
    return t->variant->on_gpu ? s->machine.no_gpu : NULL;
}

char *target_name(const target *t)
{
    return text_of("%s/%s", t->of->name, t->variant->name);
}
