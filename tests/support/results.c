#include "tests/support/results.h"

void add_record(const char *file, const char *format, ...)
{
    char *line = NULL;
    va_list arguments;
    va_start(arguments, format);
    cr_assert(vasprintf(&line, format, arguments) >= 0);
    va_end(arguments);
    FILE *out = fopen(scratch_path(file), "ae");
    cr_assert(out);
    for (const char *at = until_the_end(line); *at; at++)
        fputc(*at == '\'' ? '"' : *at == '^' ? '\'' : *at, out);
    cr_assert(fputc('\n', out) != EOF && fclose(out) == 0);
}

void add_run(const char *file, const char *gpu, const char *more)
{
    add_record(
        file,
        "{'type':'run','run_id':'%s','format':1,'cpu':{'name':'Z80','threads':2},'gpu':{'name':'%s'}%s}",
        file, gpu, more);
}

void add_result(const char *file, const char *variant, int n, const char *verdict, const char *more)
{
    add_record(file,
               "{'type':'result','run_id':'%s','case':'c','variant':'%s','backend':'%s','params':{'n':%d},'"
               "verdict':'%s'%s}",
               file, variant, text_is(variant, "reference") ? "host" : "cuda", n, verdict, more);
}

void add_time(const char *file, const char *variant, int n, double seconds, const char *more)
{
    bool gpu = !text_is(variant, "reference");
    char *fields = text_of(
        ",'axis':['n'],'seconds':%g,'wall_seconds':%g,'samples':[%g,%g,%g],'bytes':%d,'timing':'%s'", seconds,
        seconds + gpu * 1e-5, 0.999 * seconds, seconds, 1.001 * seconds, 1000 * n, gpu ? "gated" : "host");
    if (gpu)
        text_add(
            &fields,
            ",'upload_seconds':6e-4,'compute_seconds':%g,'download_seconds':4e-4,'end_to_end_seconds':%g",
            seconds + 1e-5, seconds + 1e-3);
    text_add(&fields, "%s", more);
    add_result(file, variant, n, "pass", until_the_end(fields));
}

const char *plot_page(const char *words)
{
    shell_exits(0, "cd $SCRATCH && lockstep plot %s -o out", words);
    return read_whole(scratch_path("out/index.html"));
}

const char *chart_file(const char *name)
{
    return read_whole(scratch_path(until_the_end(text_of("out/charts/%s", name))));
}

void add_sweep(const char *file, const char *gpu)
{
    add_run(file, gpu, "");
    for (int n = 4096; n >= 4; n /= 4) {
        add_time(file, "reference", n, n * 1e-6, ",'error':{'share':0.01,'relative_l2':1e-7}");
        add_time(file, "fast", n, 1e-5, ",'error':{'share':0.25,'relative_l2':1e-5}");
    }
}
