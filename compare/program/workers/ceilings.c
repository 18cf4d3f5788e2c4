#include "compare/program/workers/ceilings.h"

#include "common/output_file.h"
#include "compare/program/plugins/cache.h"

#include <stdlib.h>

static lks_status path_for(const machine *m, char **path)
{
    char *key = text_of("ceilings\n%s\n%d\n%s\n%d", m->cpu.name, (int)m->cpu.threads,
                        m->gpu ? m->gpu->name : "", m->gpu ? (int)m->gpu->sms : 0);
    lks_status status = cache_entry(key, path);
    free(key);
    if (!status.code)
        text_add(path, ".ceilings");
    return status;
}

lks_status remember_ceilings(const machine *m, const ceilings *measured)
{
    char *path = NULL;
    output_file file;
    TRY(path_for(m, &path));
    lks_status status = output_open(&file, path);
    free(path);
    TRY(status);
    record_print(file.stream, &ceilings_schema, measured);
    return output_close(&file, success());
}

void recall_ceilings(machine *m)
{
    char *path = NULL;
    ceilings known;
    if (!path_for(m, &path).code && record_load(path, &ceilings_schema, &known))
        m->ceilings = BOXED(known);
    free(path);
}
