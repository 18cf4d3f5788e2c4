#include "compare/records/channel.h"

#include "compare/records/json.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIECE = 1 << 16 };

/* clang-format off */
static WORDS(message_word, "request", "reply", "refusal", "runner-lost", "note", "progress", "announcement", "finding", "compiled", "stray", "listening", "files-read", "want-jittered")
/* clang-format on */

#define RECORD message
    SCHEMA(WORD(kind, message_word), FIELD(request, 0), FIELD(body, 0), FIELD(has_descriptor, 0));
#undef RECORD

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
} descriptor_slip;

static ssize_t send_part(int socket, char *bytes, size_t length, const int *descriptor)
{
    descriptor_slip slip = {.header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    struct msghdr part = {.msg_iov = &(struct iovec){bytes, length}, .msg_iovlen = 1};
    if (descriptor) {
        memcpy(CMSG_DATA(&slip.header), descriptor, sizeof(int));
        part.msg_control = &slip;
        part.msg_controllen = sizeof slip;
    }
    return sendmsg(socket, &part, MSG_NOSIGNAL);
}

bool channel_send(const channel *c, outgoing sent)
{
    message m = {sent.kind, (char *)sent.request, sent.schema ? record_to_json(sent.schema, sent.body) : NULL,
                 sent.descriptor != NULL, -1};
    json_t *whole = record_to_json(&message_schema, &m);
    char *line = must_have(json_dumps(whole, JSON_COMPACT));
    json_decref(m.body);
    json_decref(whole);
    size_t length = strlen(line) + 1, done = 0;
    line[length - 1] = '\n';
    while (done < length) {
        ssize_t count = send_part(c->socket, line + done, length - done, done ? NULL : sent.descriptor);
        if (count < 0 && errno != EINTR)
            break;
        done += GREATER(count, 0);
    }
    free(line);
    return done == length;
}

void channel_send_stray(int socket, const char *text)
{
    char line[512], *end = stpcpy(line, "\n{\"kind\":\"stray\",\"body\":{\"text\":\"");
    for (; *text && end < line + sizeof line - 8; text++)
        *end++ = *text == '"' || *text == '\\' ? '?' : *text;
    end = stpcpy(end, "\"}}\n");
    send(socket, line, end - line, MSG_NOSIGNAL);
}

bool channel_fill(channel *c)
{
    c->held = must_have(realloc(c->held, c->length + PIECE));
    descriptor_slip slip = {0};
    struct msghdr part = {.msg_iov = &(struct iovec){c->held + c->length, PIECE},
                          .msg_iovlen = 1,
                          .msg_control = &slip,
                          .msg_controllen = sizeof slip};
    ssize_t count = recvmsg(c->socket, &part, MSG_CMSG_CLOEXEC);
    if (count > 0 && part.msg_controllen && slip.header.cmsg_type == SCM_RIGHTS) {
        int descriptor;
        memcpy(&descriptor, CMSG_DATA(&slip.header), sizeof descriptor);
        LIST_ADD(c->descriptors, descriptor);
    }
    c->length += GREATER(count, 0);
    return count > 0 || (count < 0 && errno == EINTR);
}

bool channel_take(channel *c, message *m)
{
    json_t *whole = NULL;
    while (!whole && c->scanned < c->length) {
        char *end = memchr(c->held + c->scanned, '\n', c->length - c->scanned);
        c->scanned = end ? 0 : c->length;
        if (!end)
            break;
        whole = json_loadb(c->held, end - c->held, 0, NULL);
        c->length -= end + 1 - c->held;
        memmove(c->held, end + 1, c->length);
    }
    record_from_json(&message_schema, whole, m);
    m->descriptor = -1;
    if (m->has_descriptor && c->descriptors.count) {
        m->descriptor = (int)c->descriptors.at[0];
        memmove(c->descriptors.at, c->descriptors.at + 1, --c->descriptors.count * sizeof *c->descriptors.at);
    }
    bool taken = whole;
    json_decref(whole);
    return taken;
}

bool channel_receive(channel *c, message *m)
{
    while (!channel_take(c, m))
        if (!channel_fill(c))
            return false;
    return true;
}

void channel_close(channel *c)
{
    if (c->socket >= 0)
        close(c->socket);
    EACH (descriptor, c->descriptors)
        close((int)*descriptor);
    free(c->descriptors.at);
    free(c->held);
    *c = (channel){.socket = -1};
}

void message_read(const message *m, const schema *s, void *record)
{
    record_from_json(s, m->body, record);
}

void message_clear(message *m)
{
    if (m->descriptor >= 0)
        close(m->descriptor);
    record_clear(&message_schema, m);
    m->descriptor = -1;
}
