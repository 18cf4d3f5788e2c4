/* A socket that listens where the user says. */
#ifndef COMPARE_FILES_RADIO_UDP_H
#define COMPARE_FILES_RADIO_UDP_H

#include "common/status.h"

/* Binds a socket to ADDRESS:PORT, and joins the group if that is a multicast address. A port of 0 takes any
 * that is free; *port says which. */
lks_status udp_listen(const char *address, int *descriptor, int *port);

#endif
