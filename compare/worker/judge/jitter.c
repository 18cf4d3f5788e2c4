#include "compare/worker/judge/jitter.h"

#include "common/random.h"
#include "compare/worker/judge/canonical.h"
#include "compare/worker/judge/jitter_hook.h"
#include "compare/worker/judge/watchdog.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <omp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

char *(*build_jittered)(int plugin);

/* A jump is missed by each run about half of the time. The first batch is short, since it is all that a
 * plainly wrong output gets. A small problem gets more runs, until it has used up BATCH_OPERATIONS. An
 * operation takes about 20 ns. */
enum {
    FIRST_RUNS = 2,
    LATER_RUNS = 6,
    MOST_MULTIPLE = 4,
    BATCH_OPERATIONS = 1 << 17,
    RUN_OPERATIONS = 1 << 24,
    MOST_DEATHS = 3,
    SHARED_BYTES = 1 << 28
};

/* Shared with the process that makes the runs. The arrays' data follows it. */
typedef struct {
    expectation expected; /* with only its problem, inputs and computed outputs */
    double *change[MAX_BUFFERS];
    uint64_t seed;
    int fewest, begun, finished;
    uint64_t operations; /* of the last run */
    size_t used;
} batch_of_runs;

/* Moved arithmetic may index out of bounds or never converge, so the runs are made in a process of their own.
 * It serves a whole case, since a fork costs as much as hundreds of small runs. */
static struct {
    batch_of_runs *batch;
    const lks_case *of; /* NULL when there is no process */
    pid_t process;
    int socket;
} server;

static const char *jittered_library(int plugin)
{
    static int asked;
    static char *path;
    if (plugin != asked) {
        free(path);
        path = plugin && build_jittered ? build_jittered(plugin) : NULL;
        asked = plugin;
    }
    return path;
}

/* The build's cases shadow the plug-in's own, in this process alone. */
static const lks_variant *load_reference(const char *path, const lks_case *of)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    register_fn *add = library ? dlsym(library, "lks_plugin_register") : NULL;
    if (!add)
        return NULL;
    of->registry->plugin++;
    add(of->registry);
    const lks_case *twin = find_case(of->registry, of->name);
    return twin == of ? NULL : twin->variants;
}

static void fold_run(batch_of_runs *t, const array_set *outputs, double roundoff)
{
    const expectation *e = &t->expected;
    EACH_BUFFER (b, &e->problem) {
        bool counts = t->change[b] && output_roundoff(&e->problem, b) == roundoff;
        int64_t scalars = counts ? array_scalars(&e->computed.at[b]) : 0;
        for (int64_t first = 0; first < scalars; first += ARRAY_CHUNK) {
            double before[ARRAY_CHUNK], after[ARRAY_CHUNK], *change = t->change[b] + first;
            int64_t count = LESSER(ARRAY_CHUNK, scalars - first);
            array_read(&e->computed.at[b], first, count, before);
            array_read(&outputs->at[b], first, count, after);
            for (int64_t i = 0; i < count; i++)
                if (isfinite(before[i]))
                    change[i] = fmax(change[i], isfinite(after[i]) ? fabs(after[i] - before[i]) : INFINITY);
        }
    }
}

/* Each output has its own type's roundoff, so a problem with both kinds is run both ways. */
static bool run_once(batch_of_runs *t, variant_buffers *vb, uint64_t seed)
{
    const expectation *e = &t->expected;
    static const double roundoffs[] = {FLT_EPSILON / 2, DBL_EPSILON / 2};
    for (const double *roundoff = roundoffs; roundoff < roundoffs + COUNT_OF(roundoffs); roundoff++) {
        bool wanted = false;
        EACH_BUFFER (b, &e->problem)
            wanted = wanted || (t->change[b] && output_roundoff(&e->problem, b) == *roundoff);
        array_set outputs = {0};
        jitter = (jitter_state){seed, *roundoff, 0, RUN_OPERATIONS};
        if (wanted && buffers_compute(vb, &e->inputs, &outputs).code)
            return false;
        if (wanted) {
            t->operations = jitter.operations;
            make_canonical(&e->problem, &e->inputs, &e->computed, &outputs);
            fold_run(t, &outputs, *roundoff);
        }
        array_set_free(&outputs);
    }
    return true;
}

static bool wants_more(const batch_of_runs *t)
{
    return t->begun < t->fewest * MOST_MULTIPLE &&
           (t->finished < t->fewest || (uint64_t)t->finished * t->operations < BATCH_OPERATIONS);
}

static void leave_quietly(const char *complaint)
{
    (void)complaint;
    _exit(0);
}

/* It has none of the judge's threads, and must not speak for it. */
static void leave_the_judge(int socket)
{
    for (const int *fatal = (int[]){SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTERM, 0}; *fatal; fatal++)
        signal(*fatal, SIG_DFL);
    dup2(socket, STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    on_note = NULL;
    on_misuse = leave_quietly;
    omp_set_num_threads(1);
}

/* A byte asks for the shared batch, and a byte answers. A wait for a thread that is not there costs no CPU
 * time, so the limit is on the clock's. */
_Noreturn static void serve(const char *path, const lks_case *of, batch_of_runs *t)
{
    static variant_buffers vb;
    alarm(HANG_SECONDS);
    const lks_variant *reference = load_reference(path, of);
    for (char byte; alarm(0), reference && read(STDIN_FILENO, &byte, 1) == 1; buffers_close(&vb)) {
        if (buffers_open(&vb, &t->expected.problem, reference).code)
            break;
        while (wants_more(t)) {
            alarm(HANG_SECONDS);
            t->finished += run_once(t, &vb, random_bits(t->seed, t->begun++));
        }
        send(STDIN_FILENO, &byte, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

static bool start_server(const char *path, const lks_case *of)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return false;
    fflush(NULL);
    if (!(server.process = fork())) {
        leave_the_judge(ends[1]);
        serve(path, of, server.batch);
    }
    close(ends[1]);
    server.socket = ends[0];
    server.of = server.process > 0 ? of : NULL;
    if (!server.of)
        close(ends[0]);
    return server.of;
}

/* Returns how it ended. */
static int stop_server(void)
{
    int status = 0;
    if (server.of) {
        close(server.socket);
        waitpid(server.process, &status, 0);
    }
    server.of = NULL;
    return status;
}

/* Another process takes over if one dies. One that leaves by itself has met a limit. */
static jitter_outcome run_batch(const char *path, const batch_of_runs *t)
{
    const lks_problem *p = &t->expected.problem;
    assert(p->of);
    if (server.of != p->of ||
        (p->given && p->given->count)) /* it knows only what the judge held when it began */
        stop_server();
    for (int deaths = 0; wants_more(t) && deaths < MOST_DEATHS; deaths++) {
        char byte = 0;
        if (!server.of && !start_server(path, p->of))
            return JITTER_UNAVAILABLE;
        send(server.socket, &byte, 1, MSG_NOSIGNAL);
        int status = TEMP_FAILURE_RETRY(read(server.socket, &byte, 1)) == 1 ? 0 : stop_server();
        if (WIFEXITED(status) || WTERMSIG(status) == SIGALRM)
            return t->finished ? JITTER_DONE : JITTER_UNAVAILABLE;
    }
    return t->finished ? JITTER_DONE : JITTER_BROKE;
}

/* NULL if there is nothing to copy, or no room, which `used` then shows. */
static void *share(batch_of_runs *t, const void *data, size_t bytes)
{
    char *place = (char *)t + t->used;
    t->used += data ? (bytes + 63) / 64 * 64 : 0;
    return data && t->used <= SHARED_BYTES ? memcpy(place, data, bytes) : NULL;
}

static void share_arrays(batch_of_runs *t, const array_set *from, array_set *to)
{
    *to = *from;
    for (array *a = to->at; a < to->at + MAX_BUFFERS; a++)
        a->data = a->data ? share(t, a->data, array_bytes(a)) : NULL;
}

static size_t change_bytes(const expectation *e, int buffer)
{
    return array_scalars(&e->computed.at[buffer]) * sizeof(double);
}

jitter_outcome measure_jitter(expectation *e, int batch, double *const *change)
{
    const char *path = jittered_library(e->problem.of->plugin);
    if (path && !server.batch) {
        void *mapped = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        server.batch = mapped == MAP_FAILED ? NULL : mapped;
    }
    batch_of_runs *t = server.batch;
    if (!path || !t)
        return JITTER_UNAVAILABLE;
    *t = (batch_of_runs){.expected.problem = e->problem,
                         .seed = random_bits(e->seed, batch),
                         .fewest = batch == 1 ? FIRST_RUNS : LATER_RUNS,
                         .used = (sizeof *t + 63) / 64 * 64};
    t->expected.problem.personal = NULL;
    share_arrays(t, &e->inputs, &t->expected.inputs);
    share_arrays(t, &e->computed, &t->expected.computed);
    EACH_BUFFER (b, &e->problem)
        t->change[b] = change[b] ? share(t, change[b], change_bytes(e, b)) : NULL;
    if (t->used > SHARED_BYTES)
        return JITTER_UNAVAILABLE;
    jitter_outcome outcome = run_batch(path, t);
    EACH_BUFFER (b, &e->problem)
        if (change[b])
            memcpy(change[b], t->change[b], change_bytes(e, b));
    return outcome;
}
