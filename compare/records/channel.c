#include "compare/records/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIECE = 1 << 16 };

bool channel_send(const channel *c, const json_t *message)
{
    char *line = must_have(json_dumps(message, JSON_COMPACT));
    size_t length = strlen(line) + 1, sent = 0;
    line[length - 1] = '\n';
    while (sent < length) {
        ssize_t count = send(c->socket, line + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        sent += GREATER(count, 0);
    }
    free(line);
    return sent == length;
}

bool channel_fill(channel *c)
{
    c->held = must_have(realloc(c->held, c->length + PIECE));
    ssize_t count = read(c->socket, c->held + c->length, PIECE);
    c->length += GREATER(count, 0);
    return count > 0 || (count < 0 && errno == EINTR);
}

json_t *channel_take(channel *c)
{
    json_t *message = NULL;
    for (char *end; !message && c->length && (end = memchr(c->held, '\n', c->length));) {
        message = json_loadb(c->held, end - c->held, 0, NULL);
        c->length -= end + 1 - c->held;
        memmove(c->held, end + 1, c->length);
    }
    return message;
}

void channel_close(channel *c)
{
    close(c->socket);
    free(c->held);
    *c = (channel){.socket = -1};
}
