#include "compare/program/cli/settings.h"

static void print_parameter(const parameter_info *p)
{
    char *setting = text_of("%s=%s", p->name, p->usual);
    printf("  %-10s%-24s", parameter_word(p->kind), setting);
    if (p->kind == PARAMETER_SIZE || p->kind == PARAMETER_INT)
        printf(" %s%lld to %lld", p->kind == PARAMETER_SIZE ? "tried from " : "", (long long)p->lo,
               (long long)p->hi);
    for (int i = 0; i < p->choices.count; i++)
        printf(" %s%s", i ? "| " : "", p->choices.at[i]);
    putchar('\n');
    free(setting);
}

static lks_status print_case(session *s, const target *t)
{
    subject about = subject_of(s, t, NULL);
    buffer_list listed = {0};
    TRY(session_query(s, t, QUESTION(buffers, &about, &listed)));
    printf("%s%s\n", t->of->name, t->of->has_oracle ? "" : " (no oracle)");
    EACH (p, t->of->parameters)
        print_parameter(p);
    EACH (b, listed.buffers)
        printf("  %-10s%-24s %s %s\n", b->role, b->name, b->type, b->shape);
    buffer_list_clear(&listed);
    return success();
}

static void print_variant(const variant_info *v)
{
    printf("  %-10s%-24s %s%s", "variant", v->name, v->backend, v->peer ? ", peer" : "");
    if (v->precision)
        printf(", declares %s", v->precision);
    EACH (accepted, v->accepts)
        printf(", %s=%s", accepted->name, accepted->text);
    EACH (multiple, v->multiples)
        printf(", %s a multiple of %.0f", multiple->name, multiple->number);
    EACH (tuning, v->tunings) {
        printf(", tunes %s", tuning->name);
        for (int i = 0; i < tuning->values.count; i++)
            printf("%c%lld", i ? ',' : '=', (long long)tuning->values.at[i]);
    }
    putchar('\n');
}

static void print_devices(const machine *m)
{
    printf("devices\n  %-10s%s, %d thread%s\n", "host", m->cpu.name, (int)m->cpu.threads,
           plural(m->cpu.threads));
    if (m->gpu)
        printf("  %-10s%d x %s, %s\n", "cuda", (int)m->gpu->count, m->gpu->name,
               scaled_figure((double)m->gpu->memory_bytes, "B").text);
    else
        printf("  %-10s%s\n", "cuda", m->no_gpu);
}

static lks_status list_targets(session *s)
{
    if (s->words.count)
        return bad_input("list takes targets, and no NAME=VALUE");
    for (const target *t = s->targets.at, *end = t + s->targets.count; t < end; t++) {
        if (t == s->targets.at || t[-1].of != t->of)
            TRY(print_case(s, t));
        print_variant(t->variant);
        if (t + 1 == end || t[1].of != t->of)
            putchar('\n');
    }
    print_devices(&s->machine);
    return success();
}

static int run(const arguments *a)
{
    session s;
    lks_status status = open_session(&s, a, 30, false);
    return session_close(&s, status.code ? status : list_targets(&s));
}

static const command list = {1,      "list", "[TARGET...]", "cases, variants, parameters, buffers, devices",
                             {NULL}, run};
COMMAND(list);
