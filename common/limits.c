/* The limits on memory and CPU time. A container sees its own control group as the root, while a batch job
 * sits some levels down, and any level may hold the limit. */
#include "common/system.h"

#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Page cache is left out of what is used, since the kernel gives it up when asked. */
static const struct hierarchy {
    const char *controller, *mount, *limit, *used;
} hierarchies[] = {{"::", "", "memory.max", "anon "},
                   {":memory:", "/memory", "memory.limit_in_bytes", "total_rss "}};

static size_t number_in(const char *folder, const char *name, const char *key, size_t unit, size_t otherwise)
{
    char *path = text_of("%s/%s", folder, name), *text = system_file_field(path, key), *end = NULL;
    size_t value = text ? strtoull(text, &end, 10) * unit : 0;
    value = text && end != text ? value : otherwise;
    free(text);
    free(path);
    return value;
}

/* The lines are like "0::/job/step" and "4:memory:/job". */
static void add_own_group(char **folder, const char *root, const char *controller)
{
    char *path = text_of("%s/proc/self/cgroup", root), *line = NULL;
    FILE *file = fopen(path, "re");
    for (size_t capacity = 0; file && getline(&line, &capacity, file) >= 0;) {
        const char *rest = line + strspn(line, "0123456789");
        if (strncmp(rest, controller, strlen(controller)) == 0) {
            rest += strlen(controller);
            text_add(folder, "%.*s", (int)strcspn(rest, "\n"), rest);
        }
    }
    if (file)
        fclose(file);
    free(line);
    free(path);
}

static size_t room_in(const char *root, const struct hierarchy *h)
{
    char *folder = text_of("%s/sys/fs/cgroup%s", root, h->mount);
    size_t top = strlen(folder), room = SIZE_MAX;
    add_own_group(&folder, root, h->controller);
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        size_t limit = number_in(folder, h->limit, "", 1, SIZE_MAX);
        size_t used = limit == SIZE_MAX ? 0 : number_in(folder, "memory.stat", h->used, 1, 0);
        room = LESSER(room, limit - LESSER(used, limit));
    }
    free(folder);
    return room;
}

size_t memory_free_under(const char *root)
{
    size_t room = number_in(root, "proc/meminfo", "MemAvailable", 1024, SIZE_MAX);
    for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
        size_t in_group = room_in(root, &hierarchies[i]);
        room = LESSER(room, in_group);
    }
    return room;
}

size_t host_memory_free(void)
{
    return memory_free_under("");
}

/* The first file holds the time allowed, in version 2 followed by the period. No limit is "max" or -1. */
static const struct quota_files {
    const char *controller, *mount, *allowed, *period;
} quota_files[] = {{"::", "", "cpu.max", NULL},
                   {":cpu:", "/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"},
                   {":cpu,cpuacct:", "/cpu,cpuacct", "cpu.cfs_quota_us", "cpu.cfs_period_us"}};

static double quota_in(const char *folder, const struct quota_files *q)
{
    char *path = text_of("%s/%s", folder, q->allowed), *text = system_file_field(path, ""), *rest = NULL;
    double allowed = text ? strtod(text, &rest) : 0;
    double period = !text || allowed <= 0 ? 0
                    : q->period           ? (double)number_in(folder, q->period, "", 1, 0)
                                          : strtod(rest, NULL);
    free(text);
    free(path);
    return period > 0 ? allowed / period : INFINITY;
}

double cpu_quota_under(const char *root)
{
    double least = INFINITY;
    for (const struct quota_files *q = quota_files; q < quota_files + COUNT_OF(quota_files); q++) {
        char *folder = text_of("%s/sys/fs/cgroup%s", root, q->mount);
        size_t top = strlen(folder);
        add_own_group(&folder, root, q->controller);
        for (char *end = folder + strlen(folder); end; end = strrchr(folder + top, '/')) {
            *end = '\0';
            least = fmin(least, quota_in(folder, q));
        }
        free(folder);
    }
    return isfinite(least) ? least : 0;
}
