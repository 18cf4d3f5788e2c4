/* Frames and F-engine packets as they arrive on a UDP port, one to a datagram. */
#ifndef COMPARE_FILES_RADIO_RECEIVER_H
#define COMPARE_FILES_RADIO_RECEIVER_H

#include "compare/files/radio/frames.h"

/* Takes the socket over. The feed has no batch yet. The feed ends after `seconds`, or when the process
 * gets SIGUSR1, which is how the program passes Ctrl-C on. */
lks_status receiver_open(int descriptor, double seconds, frame_feed **feed);

#endif
