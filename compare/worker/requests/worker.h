/* The worker process: it holds the cases, and answers the program's requests one at a time. */
#ifndef COMPARE_WORKER_REQUESTS_WORKER_H
#define COMPARE_WORKER_REQUESTS_WORKER_H

#include "compare/worker/check/options.h"
#include "compare/worker/problems/binding.h"

/* A failure reaches the program as a status, in place of the reply. */
typedef struct {
    const char *name;
    lks_status (*answer)(const json_t *request, json_t *reply);
} request_handler;

/* Puts a function in the worker's list, to answer the requests of that name. */
#define REQUEST(name, function)                                                                              \
    static const request_handler handler_##function = {name, function};                                      \
    static const request_handler *const listed_##function __attribute__((used, section("requests"))) =       \
        &handler_##function

/* ---- serve.c ---- */

int serve(int socket);
/* Tells the program something before the reply: "announce", "finding", "note" or "progress". Takes the
 * body's reference. */
void send_event(const char *event, json_t *body);

/* ---- crash.c ---- */

/* Reports a fatal signal on the socket, and removes unfinished files, before the process dies of it. */
void watch_for_crashes(int socket);

/* ---- subject.c ---- */

lks_registry *worker_registry(void);
/* The binding of the request's `case` and `words`, which is kept for the next request. */
lks_status binding_of(const json_t *request, binding **b);
/* The problem that the request's `case`, `variant`, `words` and `params` name, described. */
lks_status problem_of(const json_t *request, lks_problem *p);
/* The one problem that the request's `words` alone name, described. */
lks_status named_problem_of(const json_t *request, lks_problem *p);
/* `save` is left for the caller. */
check_options check_options_of(const json_t *request);
void forget_cases(void);

#endif
