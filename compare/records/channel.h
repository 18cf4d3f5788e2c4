/* A socket between two of Lockstep's processes. A message is a record on one line, and may bring a file
 * descriptor with it. */
#ifndef COMPARE_RECORDS_CHANNEL_H
#define COMPARE_RECORDS_CHANNEL_H

#include "compare/records/schema.h"

typedef enum {
    MESSAGE_REQUEST = 1,
    /* One of these ends each answer: */
    MESSAGE_REPLY,
    MESSAGE_REFUSAL,     /* a `refusal` */
    MESSAGE_RUNNER_LOST, /* the judge's runner has gone */
    /* These may come before: */
    MESSAGE_NOTE,         /* a `remark` for the user */
    MESSAGE_PROGRESS,     /* a `remark` with the share that is done */
    MESSAGE_ANNOUNCEMENT, /* an `announcement` */
    MESSAGE_FINDING,      /* a `finding`, before it is explained or cleared up, since the time may run out */
    MESSAGE_COMPILED,     /* a `remark` whose share is seconds that went on compiling */
    MESSAGE_STRAY,        /* a `remark` on where a crash's address lies */
    MESSAGE_LISTENING,    /* it has live input, which SIGUSR1 ends in good order */
    MESSAGE_FILES_READ,   /* the `files_read` since the last one */
    MESSAGE_WANT_JITTERED /* a `plugin_number`, to which the program replies with a `plugin_file` */
} message_kind;

typedef struct {
    message_kind kind;
    char *request; /* a request's name */
    json_t *body;
    bool has_descriptor;
    int descriptor; /* or -1 */
} message;

typedef struct {
    int socket; /* -1 when it is closed */
    char *held; /* received, and not yet taken */
    size_t length, scanned;
    integer_list descriptors; /* likewise */
} channel;

/* What is sent. The sender keeps the body and the descriptor. */
typedef struct {
    message_kind kind;
    const schema *schema; /* NULL with no body */
    const void *body;
    const char *request;
    const int *descriptor;
} outgoing;

/* False once the other end has gone. */
bool channel_send(const channel *c, outgoing sent);
/* Sends a MESSAGE_STRAY. It is safe in a signal handler. */
void channel_send_stray(int socket, const char *text);
/* Waits for more bytes. False once the other end has gone. */
bool channel_fill(channel *c);
/* The next whole message, if there is one. Lines that are no message are passed over. */
bool channel_take(channel *c, message *m);
/* Waits for the next. False once the other end has gone. */
bool channel_receive(channel *c, message *m);
void channel_close(channel *c);

/* Overwrites the record with the message's body. */
void message_read(const message *m, const schema *s, void *record);
/* Also closes its descriptor, unless that has been taken and set to -1. */
void message_clear(message *m);

#endif
