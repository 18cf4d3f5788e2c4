#include "compare/program/workers/ceilings.h"

#include "common/output_file.h"
#include "compare/program/plugins/cache.h"

#include <stdlib.h>

static lks_status path_for(const json_t *machine, char **path)
{
    const json_t *cpu = json_object_get(machine, "cpu"), *gpu = json_object_get(machine, "gpu");
    char *key = text_of("ceilings\n%s\n%d\n%s\n%d", get_text(cpu, "name"), (int)get_integer(cpu, "threads"),
                        get_text(gpu, "name"), (int)get_integer(gpu, "sms"));
    lks_status status = cache_entry(key, path);
    free(key);
    if (!status.code)
        text_add(path, ".ceilings");
    return status;
}

lks_status remember_ceilings(const json_t *machine, const json_t *ceilings)
{
    char *path = NULL;
    output_file file;
    TRY(path_for(machine, &path));
    lks_status status = output_open(&file, path);
    free(path);
    TRY(status);
    json_dumpf(ceilings, file.stream, JSON_INDENT(1));
    return output_close(&file, success());
}

void recall_ceilings(json_t *machine)
{
    char *path = NULL;
    json_t *ceilings = path_for(machine, &path).code ? NULL : json_load_file(path, 0, NULL);
    if (json_is_object(ceilings))
        json_object_set(machine, "ceilings", ceilings);
    json_decref(ceilings);
    free(path);
}
