/* The socket between the program and a worker. A message is a JSON object on one line. */
#ifndef COMPARE_RECORDS_CHANNEL_H
#define COMPARE_RECORDS_CHANNEL_H

#include "compare/records/json.h"

typedef struct {
    int socket;
    char *held; /* received, and not yet taken */
    size_t length;
} channel;

/* False once the other end has gone. The caller keeps the message. */
bool channel_send(const channel *c, const json_t *message);
/* Waits for more bytes. False once the other end has gone. */
bool channel_fill(channel *c);
/* The next whole message, or NULL. Lines that are no message are passed over. */
json_t *channel_take(channel *c);
void channel_close(channel *c);

#endif
