/* Compiled plug-ins. ENTRY.inputs lists the files that the last build read, and a library is named for their
 * contents, so it never changes under a running worker, and several programs can share the cache. */
#include "compare/program/plugins/cache.h"

#include "common/output_file.h"
#include "common/random.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Code is loaded from here, so a folder in a shared place must be this user's alone. */
static char *private_folder(void)
{
    const char *temporary = getenv("TMPDIR");
    char *folder =
        text_of("%s/lockstep-cache-%d", temporary && *temporary ? temporary : "/tmp", (int)getuid());
    struct stat facts;
    mkdir(folder, 0700);
    if (lstat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == getuid() &&
        !(facts.st_mode & 022))
        return folder;
    free(folder);
    return NULL;
}

lks_status cache_entry(const char *key, char **entry)
{
    const char *own = getenv("LOCKSTEP_CACHE"), *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *folder = own && *own         ? text_of("%s", own)
                   : caches && *caches ? text_of("%s/lockstep", caches)
                                       : text_of("%s/.cache/lockstep", home && *home ? home : "/dev/null");
    lks_status status = make_directories(folder);
    if (status.code && !(own && *own)) {
        free(folder);
        folder = private_folder();
    }
    char *full = folder && access(folder, W_OK) == 0 ? realpath(folder, NULL) : NULL;
    *entry = full ? text_of("%s/%016" PRIx64, full, random_mix_text(0, key)) : NULL;
    free(folder);
    free(full);
    return *entry ? success()
                  : failure(LKS_ERROR_UNAVAILABLE, "there is no folder to keep compiled plug-ins in; set "
                                                   "LOCKSTEP_CACHE to one that can be written");
}

int cache_lock(const char *entry)
{
    char *path = text_of("%s.lock", entry);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    free(path);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    return lock;
}

static uint64_t hash_file(uint64_t hash, const char *path)
{
    FILE *file = fopen(path, "re");
    hash = random_mix_text(hash, path) + !file;
    for (uint64_t word = 0, got; file && (got = fread(&word, 1, sizeof word, file)) > 0;)
        hash = random_bits(hash + got, word);
    if (file)
        fclose(file);
    return hash;
}

static char *library_name(const char *entry, uint64_t hash)
{
    return text_of("%s-%016" PRIx64 ".so", entry, hash);
}

char *cache_find(const char *entry)
{
    char *list = text_of("%s.inputs", entry), *path = NULL;
    FILE *file = fopen(list, "re");
    free(list);
    if (!file)
        return NULL;
    uint64_t hash = 0;
    for (size_t room = 0; getdelim(&path, &room, '\0', file) > 0;)
        hash = hash_file(hash, path);
    fclose(file);
    free(path);
    char *library = library_name(entry, hash);
    if (access(library, R_OK) == 0)
        return library;
    free(library);
    return NULL;
}

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double file_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return seconds_of(now);
}

lks_status cache_store(const char *entry, const char *built, const text_list *inputs, double began,
                       char **library)
{
    output_file list;
    char *path = text_of("%s.inputs", entry);
    lks_status status = output_open(&list, path);
    free(path);
    TRY(status);
    uint64_t hash = 0;
    for (int i = 0; i < inputs->count; i++) {
        const char *input = inputs->at[i];
        struct stat facts;
        fwrite(input, 1, strlen(input) + 1, list.stream);
        hash = hash_file(hash, input);
        /* A file that changed during the build, or is not where the rule says, gives a name that is never
         * found. */
        if (stat(input, &facts) != 0 ||
            (seconds_of(facts.st_mtim) > began && seconds_of(facts.st_mtim) <= file_clock()))
            hash = random_mix_text(hash, built);
    }
    *library = library_name(entry, hash);
    return output_close(&list, rename(built, *library) == 0 ? success() : file_failure("write", *library));
}

void read_dependencies(const char *path, const char *folder, text_list *inputs)
{
    FILE *file = fopen(path, "re");
    char *word = NULL;
    bool past_target = false;
    for (int c = 0; file && c != EOF;) {
        c = fgetc(file);
        int next = ungetc(fgetc(file), file);
        bool escaped =
            (c == '\\' && (next == ' ' || next == '#' || next == '\n')) || (c == '$' && next == '$');
        c = escaped ? fgetc(file) : c;
        if (c != EOF && c != '\n' && (escaped || c != ' ')) {
            text_add(&word, "%c", c);
        } else if (word) {
            char *full = *word == '/' ? text_of("%s", word) : text_of("%s/%s", folder, word);
            if (past_target)
                texts_add(inputs, full);
            past_target = past_target || text_ends_with(word, ":");
            free(full);
            free(word);
            word = NULL;
        }
    }
    if (file)
        fclose(file);
}
