#include "compare/worker/timing/usage.h"

#include "common/system.h"

#include <dirent.h>
#include <malloc.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Linux's name for a thread's CPU clock. pthread_getcpuclockid gives it only for a thread that one knows. */
static clockid_t clock_of(const char *thread)
{
    return (clockid_t)(~strtoul(thread, NULL, 10) << 3 | 6);
}

/* The threads come first: reading each one's clock brings the process's up to date. */
host_usage usage_begin(void)
{
    host_usage now = {0};
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));)
        if (*task->d_name != '.')
            values_set_real(&now.threads, task->d_name, seconds_on(clock_of(task->d_name)));
    if (tasks)
        closedir(tasks);
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    now.cpu_seconds = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    now.system_seconds = (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec * 1e-6;
    now.page_faults = usage.ru_minflt + usage.ru_majflt;
    return now;
}

/* `parallelism` is all the CPU time over the busiest thread's, so other load on the machine does not move it.
 * It is unknown when threads that have since ended did much of the work. */
host_load usage_end(host_usage *since, int64_t calls)
{
    host_usage now = usage_begin();
    double all = now.cpu_seconds - since->cpu_seconds, busiest = 0, seen = 0;
    int working = 0;
    EACH (thread, now.threads) {
        double spent = thread->number - values_real(&since->threads, thread->name);
        busiest = fmax(busiest, spent);
        seen += spent;
        working += spent > 0.1 * all / now.threads.count;
    }

    values_clear(&now.threads);
    values_clear(&since->threads);
    return (host_load){.parallelism = seen > 0.8 * all ? seen / busiest : NAN,
                       .threads = working,
                       .cores = usable_cores(),
                       .quota = cpu_quota_under(""),
                       .page_faults = (double)(now.page_faults - since->page_faults) / (double)calls,
                       .system_share = fmin((now.system_seconds - since->system_seconds) / all, 1)};
}

static core_time core_time_in(const char *path)
{
    char *line = system_file_field(path, ""), *rest = NULL;
    core_time time = {.running = line ? 1e-9 * strtod(line, &rest) : 0};
    time.waiting = line ? 1e-9 * strtod(rest, NULL) : 0;
    free(line);
    return time;
}

core_time own_core_time(void)
{
    return core_time_in("/proc/thread-self/schedstat");
}

core_time core_time_now(void)
{
    core_time sum = {0};
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char *path = text_of("/proc/self/task/%s/schedstat", task->d_name);
        core_time own = *task->d_name == '.' ? (core_time){0} : core_time_in(path);
        sum = (core_time){sum.running + own.running, sum.waiting + own.waiting};
        free(path);
    }
    if (tasks)
        closedir(tasks);
    return sum;
}

double share_taken_since(core_time before)
{
    core_time now = core_time_now();
    double running = now.running - before.running, waiting = now.waiting - before.waiting;
    return running > 0 && waiting > 0 ? waiting / (running + waiting) : 0;
}

static int64_t status_bytes(const char *key)
{
    char *text = system_file_field("/proc/self/status", key);
    int64_t bytes = text ? strtoll(text, NULL, 10) * 1024 : 0;
    free(text);
    return bytes;
}

/* Freed memory goes back to the system first, or a variant could reuse it unseen. */
int64_t resident_reset(void)
{
    malloc_trim(0);
    FILE *control = fopen("/proc/self/clear_refs", "we");
    if (control) {
        fputs("5", control);
        fclose(control);
    }
    return status_bytes("VmRSS");
}

int64_t resident_peak(void)
{
    int64_t peak = status_bytes("VmHWM");
    return peak ? peak : status_bytes("VmRSS");
}
