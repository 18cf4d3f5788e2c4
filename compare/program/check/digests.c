#include "compare/program/check/digests.h"

#include "common/paths.h"
#include "common/random.h"
#include "compare/program/plugins/cache.h"

#include <inttypes.h>

static bool is_built_plugin(const session *s, const char *path)
{
    EACH (plugin, s->plugins)
        if (!text_ends_with(plugin->word, ".so") && same_file(plugin->path, path))
            return true;
    return false;
}

run_digests take_digests(const session *s)
{
    char *worker = find_worker(), *libraries = values_text(&s->machine.libraries, NULL);
    uint64_t code = random_mix_text(0, LKS_VERSION), data = 0,
             binaries = hash_file(random_mix_text(0, libraries), or_empty(worker));
    text_list files = noted_inputs(0);
    for (int i = 0; i < files.count; i++) {
        uint64_t *digest = i < s->first_code                 ? NULL
                           : i >= s->first_data              ? &data
                           : is_built_plugin(s, files.at[i]) ? &binaries
                                                             : &code;
        if (digest)
            *digest = hash_file(*digest, files.at[i]);
    }
    texts_free(&files);
    free(libraries);
    free(worker);
    return (run_digests){text_of("%016" PRIx64, code), text_of("%016" PRIx64, binaries),
                         text_of("%016" PRIx64, data)};
}
