/* The loop that takes requests and sends replies. */
#include "compare/worker/requests/worker.h"

#include "common/paths.h"
#include "compare/worker/judge/jitter.h"
#include "compare/worker/peer/peer.h"
#include "compare/worker/peer/shared_arrays.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

extern const request_handler *const first_handler[] __asm__("__start_requests");
extern const request_handler *const handlers_end[] __asm__("__stop_requests");

/* Far from the descriptors that a plug-in might write to or close by mistake. */
enum { QUIET_DESCRIPTOR = 200 };

static channel program;
static text_set noted;
static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
static int received = -1, attached = -1;

void send_event(message_kind kind, const schema *s, const void *body)
{
    pthread_mutex_lock(&sending);
    channel_send(&program, (outgoing){.kind = kind, .schema = s, .body = body});
    pthread_mutex_unlock(&sending);
}

/* A callback runs many times, so each note is sent once a request. */
static void send_note(const char *text)
{
    enum { MOST_NOTES = 50 };
    pthread_mutex_lock(&sending);
    bool fresh = noted.texts.count < MOST_NOTES && set_add_new(&noted, text);
    pthread_mutex_unlock(&sending);
    if (fresh)
        send_event(MESSAGE_NOTE, &remark_schema, &(remark){.text = (char *)text});
}

static void give_up(const char *complaint)
{
    send_event(MESSAGE_REFUSAL, &refusal_schema, &(refusal){LKS_ERROR_ARGUMENT, (char *)complaint});
    _exit(2);
}

static char *ask_for_jittered(int plugin)
{
    plugin_file built = {0};
    message m;
    send_event(MESSAGE_WANT_JITTERED, &plugin_number_schema, &(plugin_number){plugin});
    if (channel_receive(&program, &m)) {
        message_read(&m, &plugin_file_schema, &built);
        message_clear(&m);
    }
    free(built.word);
    return built.path;
}

int request_descriptor(void)
{
    return received;
}

lks_status reply_with_arrays(const array_set *arrays)
{
    assert(attached < 0);
    return share_arrays(arrays, &attached);
}

void act_as(worker_role role)
{
    static worker_role taken;
    assert(!taken || taken == role);
    taken = role;
}

static lks_status answer_pair(const nothing *request, nothing *reply)
{
    (void)request, (void)reply;
    peer_connect(fcntl(received, F_DUPFD_CLOEXEC, QUIET_DESCRIPTOR));
    return peer_is_lost() ? failure(LKS_ERROR_UNAVAILABLE, "can't join the workers: %s", strerror(errno))
                          : success();
}
REQUEST(pair, answer_pair);

/* So that the program overwrites none of them, and knows what its verdicts belong to. */
static void send_files_read(void)
{
    static int told;
    files_read more = {noted_inputs(told)};
    told += more.paths.count;
    if (more.paths.count)
        send_event(MESSAGE_FILES_READ, &files_read_schema, &more);
    files_read_clear(&more);
}

static void send_answer(const channel *to, const exchange *kind, lks_status status, const void *reply)
{
    fflush(stdout);
    send_files_read();
    outgoing answer = {MESSAGE_REPLY, kind->answered, reply, NULL, attached < 0 ? NULL : &attached};
    refusal refused = {status.code, status.message};
    if (status.code)
        answer = (outgoing){.kind = MESSAGE_REFUSAL, .schema = &refusal_schema, .body = &refused};
    if (kind->to == FOR_PAIR && kind != &pair_exchange && peer_is_lost())
        answer = (outgoing){.kind = MESSAGE_RUNNER_LOST};
    pthread_mutex_lock(&sending);
    channel_send(to, answer);
    set_free(&noted);
    pthread_mutex_unlock(&sending);
    if (attached >= 0)
        close(attached);
    attached = -1;
}

static void answer(const channel *from, const message *m)
{
    const request_handler *const *h = first_handler;
    while (h != handlers_end && !text_is(m->request, (*h)->kind->name))
        h++;
    if (h == handlers_end)
        give_up("lockstep-worker is from another version than lockstep");
    const exchange *kind = (*h)->kind;
    void *request = zeroed(1, kind->asked->size), *reply = zeroed(1, kind->answered->size);
    message_read(m, kind->asked, request);
    received = m->descriptor;
    send_answer(from, kind, (*h)->answer(request, reply), reply);
    record_clear(kind->asked, request);
    record_clear(kind->answered, reply);
    free(request);
    free(reply);
}

/* False once the other end has gone. */
static bool answer_all(channel *from)
{
    bool open = channel_fill(from);
    for (message m; channel_take(from, &m); message_clear(&m))
        answer(from, &m);
    return open;
}

int serve(int socket)
{
    program.socket = fcntl(socket, F_DUPFD_CLOEXEC, QUIET_DESCRIPTOR);
    if (program.socket < 0)
        return 2;
    close(socket);
    watch_for_crashes(program.socket);
    on_misuse = give_up;
    on_note = send_note;
    build_jittered = ask_for_jittered;
    for (bool open = true; open;) {
        struct pollfd watched[] = {{program.socket, POLLIN, 0}, {peer_channel()->socket, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), -1);
        if (watched[1].revents && !answer_all(peer_channel()))
            channel_close(peer_channel());
        open = !watched[0].revents || answer_all(&program);
    }
    forget_cases();
    channel_close(peer_channel());
    channel_close(&program);
    return 0;
}
