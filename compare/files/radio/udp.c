#include "compare/files/radio/udp.h"

#include "common/text.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* 40 ms of a whole station. The system gives no more than net.core.rmem_max. */
enum { SOCKET_BYTES = 64 << 20 };

static lks_status resolve(const char *address, struct addrinfo **found)
{
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : "";
    if (!*port || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > UINT16_MAX)
        return bad_input("it must be udp://ADDRESS:PORT, with a port from 0 to 65535");
    int bracketed = address[0] == '[' && colon[-1] == ']'; /* as IPv6 addresses are */
    char *host = text_of("%.*s", (int)(colon - address) - 2 * bracketed, address + bracketed);
    int error = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, found);
    free(host);
    return error ? bad_input("can't find that address: %s", gai_strerror(error)) : success();
}

static bool bind_and_join(int descriptor, const struct addrinfo *at, int *port)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {0};
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &(int){SOCKET_BYTES}, sizeof(int));
    if (bind(descriptor, at->ai_addr, at->ai_addrlen) != 0 ||
        getsockname(descriptor, &bound.any, &(socklen_t){sizeof bound}) != 0)
        return false;
    bool v4 = at->ai_family == AF_INET;
    *port = ntohs(v4 ? bound.v4.sin_port : bound.v6.sin6_port);
    if (v4 ? !IN_MULTICAST(ntohl(bound.v4.sin_addr.s_addr)) : !IN6_IS_ADDR_MULTICAST(&bound.v6.sin6_addr))
        return true;
    struct group_req group = {0};
    memcpy(&group.gr_group, at->ai_addr, at->ai_addrlen);
    return setsockopt(descriptor, v4 ? IPPROTO_IP : IPPROTO_IPV6, MCAST_JOIN_GROUP, &group, sizeof group) ==
           0;
}

lks_status udp_listen(const char *address, int *descriptor, int *port)
{
    struct addrinfo *found = NULL;
    TRY(resolve(address, &found));
    *descriptor = socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool listening = *descriptor >= 0 && bind_and_join(*descriptor, found, port);
    lks_status status = listening ? success() : bad_input("can't listen there: %s", strerror(errno));
    if (!listening && *descriptor >= 0)
        close(*descriptor);
    freeaddrinfo(found);
    return status;
}
