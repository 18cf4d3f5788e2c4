#include "compare/program/workers/session.h"

#include <stdlib.h>

/* A list of values with `separator` between; a new string. */
static char *joined(const json_t *list, const char *separator)
{
    char *text = text_of("%s", "");
    for (size_t i = 0; i < json_array_size(list); i++) {
        char *value = value_as_text(json_array_get(list, i));
        text_join(&text, separator, "%s", value);
        free(value);
    }
    return text;
}

static void print_parameter(const char *name, const json_t *parameter)
{
    char *value = value_as_text(json_object_get(parameter, "default")),
         *choices = joined(json_object_get(parameter, "choices"), " | ");
    char *setting = text_of("%s=%s", name, value);
    long long lo = get_integer(parameter, "lo"), hi = get_integer(parameter, "hi");
    printf("  %-10s%-24s", get_text(parameter, "kind"), setting);
    if (field_is(parameter, "kind", "size"))
        printf(" tried from %lld to %lld", lo, hi);
    else if (field_is(parameter, "kind", "integer"))
        printf(" %lld to %lld", lo, hi);
    printf("%s%s\n", *choices ? " " : "", choices);
    free(value);
    free(choices);
    free(setting);
}

static void print_case(const json_t *of)
{
    const char *name;
    json_t *item;
    printf("%s%s\n", get_text(of, "name"), get_flag(of, "oracle") ? "" : " (no oracle)");
    json_object_foreach (json_object_get(of, "parameters"), name, item)
        print_parameter(name, item);
    json_object_foreach (json_object_get(of, "buffers"), name, item)
        printf("  %-10s%-24s %s %s\n", get_text(item, "role"), name, get_text(item, "type"),
               get_text(item, "shape"));
}

static void print_variant(const json_t *variant)
{
    const char *name;
    json_t *item;
    printf("  %-10s%-24s %s%s", "variant", get_text(variant, "name"), get_text(variant, "backend"),
           get_flag(variant, "peer") ? ", peer" : "");
    if (json_object_get(variant, "precision"))
        printf(", declares %s", get_text(variant, "precision"));
    json_object_foreach (json_object_get(variant, "accepts"), name, item)
        printf(", %s=%s", name, json_string_value(item));
    json_object_foreach (json_object_get(variant, "multiples"), name, item)
        printf(", %s a multiple of %lld", name, (long long)json_integer_value(item));
    json_object_foreach (json_object_get(variant, "tunings"), name, item) {
        char *values = joined(item, ",");
        printf(", tunes %s=%s", name, values);
        free(values);
    }
    putchar('\n');
}

static void print_devices(const json_t *machine)
{
    const json_t *cpu = json_object_get(machine, "cpu"), *gpu = json_object_get(machine, "gpu");
    printf("devices\n  %-10s%s, %d thread%s\n", "host", get_text(cpu, "name"),
           (int)get_integer(cpu, "threads"), plural(get_integer(cpu, "threads")));
    if (json_is_object(gpu))
        printf("  %-10s%d x %s, %s\n", "cuda", (int)get_integer(gpu, "count"), get_text(gpu, "name"),
               scaled_figure(get_number(gpu, "memory_bytes"), "B").text);
    else
        printf("  %-10s%s\n", "cuda", get_text(machine, "no_gpu"));
}

static lks_status list_targets(session *s)
{
    if (json_array_size(s->words))
        return bad_input("list takes targets, and no NAME=VALUE");
    for (const target *t = s->targets, *end = t + s->target_count; t < end; t++) {
        if (t == s->targets || t[-1].of != t->of) {
            json_t *buffers = NULL;
            TRY(session_query(s, session_request(s, "buffers", t), s->timeout, &buffers));
            json_object_update_new((json_t *)t->of, buffers);
            print_case(t->of);
        }
        print_variant(t->variant);
        if (t + 1 == end || t[1].of != t->of)
            putchar('\n');
    }
    print_devices(s->machine);
    return success();
}

static int run(const arguments *a)
{
    session s;
    lks_status status = session_open(&s, a, 30, false);
    return session_close(&s, status.code ? status : list_targets(&s));
}

static const command list = {1,      "list", "[TARGET...]", "cases, variants, parameters, buffers, devices",
                             {NULL}, run};
COMMAND(list);
