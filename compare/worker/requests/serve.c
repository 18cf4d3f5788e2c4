/* The loop that takes requests and sends replies. */
#include "compare/worker/requests/worker.h"

#include "compare/records/channel.h"

#include <pthread.h>
#include <unistd.h>

extern const request_handler *const first_handler[] __asm__("__start_requests");
extern const request_handler *const handlers_end[] __asm__("__stop_requests");

static channel program;
static json_t *noted;
static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;

void send_event(const char *event, json_t *body)
{
    json_t *message = json_pack("{ss so}", "event", event, "body", body);
    pthread_mutex_lock(&sending);
    channel_send(&program, message);
    pthread_mutex_unlock(&sending);
    json_decref(message);
}

/* A callback runs many times, so each note is sent once a request. */
static void send_note(const char *text)
{
    enum { MOST_NOTES = 50 };
    json_t *note = json_text("%s", text);
    pthread_mutex_lock(&sending);
    bool fresh = !json_object_get(noted, json_string_value(note)) && json_object_size(noted) < MOST_NOTES;
    if (fresh)
        put(noted, json_string_value(note), json_true());
    pthread_mutex_unlock(&sending);
    if (fresh)
        send_event("note", json_incref(note));
    json_decref(note);
}

static void send_failure(lks_status status)
{
    send_event("failure",
               json_pack("{si so}", "code", status.code, "message", json_text("%s", status.message)));
}

static void give_up(const char *message)
{
    send_failure(bad_input("%s", message));
    _exit(2);
}

static lks_status answer(const json_t *request, json_t *reply)
{
    for (const request_handler *const *h = first_handler; h != handlers_end; h++)
        if (field_is(request, "request", (*h)->name))
            return (*h)->answer(request, reply);
    return failure(LKS_ERROR_UNAVAILABLE, "lockstep-worker is from another version than lockstep");
}

int serve(int socket)
{
    program.socket = socket;
    noted = json_object();
    on_misuse = give_up;
    on_note = send_note;
    while (channel_fill(&program))
        for (json_t *request; (request = channel_take(&program)); json_decref(request)) {
            json_t *reply = json_object();
            json_object_clear(noted);
            lks_status status = answer(request, reply);
            fflush(stdout);
            if (status.code)
                send_failure(status);
            else
                send_event("reply", json_incref(reply));
            json_decref(reply);
        }
    forget_cases();
    json_decref(noted);
    channel_close(&program);
    return 0;
}
