/* The worker process: it holds the cases, and answers requests one at a time. */
#ifndef COMPARE_WORKER_REQUESTS_WORKER_H
#define COMPARE_WORKER_REQUESTS_WORKER_H

#include "compare/records/channel.h"
#include "compare/records/requests.h"
#include "compare/worker/device/variant_buffers.h"
#include "compare/worker/problems/binding.h"

/* A failure is sent as a refusal, in place of the reply. */
typedef struct {
    const exchange *kind;
    lks_status (*answer)(const void *request, void *reply);
} request_handler;

/* Puts a function in the worker's list, to answer the exchange of that name. The reply arrives empty. */
#define REQUEST(name, function)                                                                              \
    static lks_status untyped_##function(const void *request, void *reply)                                   \
    {                                                                                                        \
        return function((const name##_asked *)request, (name##_answered *)reply);                            \
    }                                                                                                        \
    static const request_handler handler_##function = {&name##_exchange, untyped_##function};                \
    static const request_handler *const listed_##function __attribute__((used, section("requests"))) =       \
        &handler_##function

/* ---- serve.c ---- */

int serve(int socket);
/* Tells the program something before the reply. */
void send_event(message_kind kind, const schema *s, const void *body);
/* The descriptor that came with the request, or -1. It is closed after the reply. */
int request_descriptor(void);
/* Sends a copy of these with the reply. */
lks_status reply_with_arrays(const array_set *arrays);
/* Each handler that calls a reference or a variant says so first. One process never does both. */
typedef enum { AS_JUDGE = 1, AS_RUNNER } worker_role;
void act_as(worker_role role);

/* ---- crash.c ---- */

/* Reports a fatal signal on the socket, and removes unfinished files, before the process dies of it. */
void watch_for_crashes(int socket);

/* ---- subject.c ---- */

/* NULL unless an interpreter is the worker. */
extern lks_script_fn *script_loader;
lks_registry *worker_registry(void);
/* The binding of the subject's case and words, which is kept for the next request. */
lks_status binding_of(const subject *about, binding **b);
/* The problem that the subject names, described. Its files are open, and `loaded` if that is asked. */
lks_status problem_of(const subject *about, bool loaded, lks_problem *p);
/* The one problem that the subject's words alone name, described and loaded. */
lks_status named_problem_of(const subject *about, lks_problem *p);
void forget_cases(void);

#endif
