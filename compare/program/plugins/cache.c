#include "compare/program/plugins/cache.h"

#include "common/output_file.h"
#include "common/random.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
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

uint64_t hash_file(uint64_t hash, const char *path)
{
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return random_bits(hash, 0);
    uint64_t words[1024] = {0};
    for (size_t got; (got = fread(words, 1, sizeof words, file)) > 0;)
        for (size_t i = 0; i * sizeof *words < got; i++)
            hash = random_bits(hash + got, words[i]);
    fclose(file);
    return random_bits(hash, 1);
}

/* The checksum of PATH is the name of an empty file beside it, so it can't be half written. */
static char *checksum_path(const char *path, const char *contents)
{
    return text_of("%s.%016" PRIx64, path, hash_file(0, contents));
}

bool cache_has(const char *path)
{
    char *checksum = checksum_path(path, path);
    bool whole = access(checksum, F_OK) == 0;
    free(checksum);
    return whole;
}

lks_status cache_store(const char *built, const char *path)
{
    char *checksum = checksum_path(path, built);
    int made = open(checksum, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    free(checksum);
    if (made >= 0)
        close(made);
    bool stored = hash_file(0, built) == hash_file(0, path) || rename(built, path) == 0;
    return stored ? success() : file_failure("write", path);
}
