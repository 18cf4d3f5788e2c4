/* A thread of its own empties the socket into one queue while the reader works through the other, so that
 * nothing is lost while a plan is made or an image is saved. */
#include "compare/files/radio/receiver.h"

#include "common/system.h"
#include "common/text.h"
#include "compare/files/radio/copying.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* A queue holds two thirds of a second of a whole station. Only what is filled of it is ever touched. */
enum { QUEUE_BYTES = 1 << 30, QUEUE_FRAMES = 1 << 18, LARGEST_DATAGRAM = 1 << 16 };
/* Datagrams for each taking of the lock; and how soon the thread notices the end, and the reader a frame. */
enum { BURST = 64, POLL_MILLISECONDS = 20, NAP_MICROSECONDS = 500 };
/* A survey that spans this many samples has seen each block of channels several times, if it has also lasted
 * long enough for the slowest sender to join in. */
enum { SURVEY_SAMPLES = 16 };
static const double survey_seconds = 0.1;
/* After this long without a frame, those that a sample lacks are not on their way. */
static const double silence_seconds = 1;

typedef struct {
    uint8_t *bytes;
    size_t used;
    frame *frames;
    int count;
} queue;

typedef struct {
    frame_feed feed;
    int descriptor;
    double deadline;
    pthread_t thread;
    queue reading;

    pthread_mutex_t lock; /* over the rest */
    queue filling;
    int64_t damaged, overrun;
    double first_heard, heard;
    int error;
    bool ended;
} receiver;

static atomic_bool stopping;

static void stop(int signal)
{
    (void)signal;
    stopping = true;
}

/* False if none is waiting. A queue has room beyond its end for a datagram that is only counted. */
static bool take_datagram(receiver *r)
{
    queue *q = &r->filling;
    uint8_t *bytes = q->bytes + q->used;
    ssize_t length = recv(r->descriptor, bytes, LARGEST_DATAGRAM, MSG_DONTWAIT);
    if (length < 0) {
        r->error = errno == EAGAIN || errno == EINTR ? 0 : errno;
        return false;
    }
    frame f;
    if (!(length && parse_frame(bytes, length, &f) == (size_t)length) && !parse_packet(bytes, length, &f)) {
        r->damaged++;
    } else if (q->count == QUEUE_FRAMES || q->used + length > QUEUE_BYTES) {
        r->overrun++;
    } else {
        q->frames[q->count++] = f;
        q->used += length;
    }
    return true;
}

static void *receive(void *argument)
{
    receiver *r = argument;
    for (bool ended = false; !ended;) {
        poll(&(struct pollfd){r->descriptor, POLLIN, 0}, 1, POLL_MILLISECONDS);
        ended = stopping || clock_seconds() >= r->deadline;
        pthread_mutex_lock(&r->lock);
        int before = r->filling.count;
        /* The last turn takes all that has already come. */
        for (int left = ended ? QUEUE_FRAMES / BURST : BURST; left && take_datagram(r);)
            left--;
        r->heard = r->filling.count > before ? clock_seconds() : r->heard;
        r->first_heard = r->first_heard == 0 ? r->heard : r->first_heard;
        r->ended = ended = ended || r->error;
        pthread_mutex_unlock(&r->lock);
    }
    return NULL;
}

static bool is_enough_to_survey(const receiver *r)
{
    const queue *q = &r->filling;
    if (!q->count || clock_seconds() - r->first_heard < survey_seconds)
        return false;
    /* The middle frame vouches for the span, which one damaged time tag could fake. */
    int64_t first = q->frames[0].ticks, middle = q->frames[q->count / 2].ticks,
            last = q->frames[q->count - 1].ticks;
    return LESSER(middle - first, last - middle) >= SURVEY_SAMPLES / 2 * ADP_TICKS || r->overrun ||
           clock_seconds() - r->heard > silence_seconds;
}

/* Waits, and then swaps the queues. It naps without the lock, as the reader may be cancelled there. */
static bool next_batch(frame_feed *feed)
{
    receiver *r = (receiver *)feed;
    for (double since = clock_seconds();; usleep(NAP_MICROSECONDS)) {
        pthread_mutex_lock(&r->lock);
        if (r->ended || (feed->frames ? r->filling.count || clock_seconds() - since > silence_seconds
                                      : is_enough_to_survey(r)))
            break;
        pthread_mutex_unlock(&r->lock);
    }
    queue full = r->filling;
    r->filling = (queue){.bytes = r->reading.bytes, .frames = r->reading.frames};
    r->reading = full;
    feed->frames = full.frames;
    feed->count = full.count;
    feed->damaged = r->damaged;
    feed->overrun = r->overrun;
    feed->error = r->error;
    bool more = full.count || !r->ended;
    pthread_mutex_unlock(&r->lock);
    return more;
}

static void free_receiver(receiver *r)
{
    close(r->descriptor);
    pthread_mutex_destroy(&r->lock);
    free(r->reading.bytes);
    free(r->reading.frames);
    free(r->filling.bytes);
    free(r->filling.frames);
    free(r);
}

static void close_receiver(frame_feed *feed)
{
    stopping = true;
    pthread_join(((receiver *)feed)->thread, NULL);
    free_receiver((receiver *)feed);
}

static queue new_queue(void)
{
    return (queue){.bytes = copy_buffer(QUEUE_BYTES + LARGEST_DATAGRAM),
                   .frames = must_have(malloc(QUEUE_FRAMES * sizeof(frame)))};
}

lks_status receiver_open(int descriptor, double seconds, frame_feed **feed)
{
    receiver *r = zeroed(1, sizeof *r);
    *r = (receiver){{.next_batch = next_batch, .close = close_receiver, .live = true},
                    descriptor,
                    clock_seconds() + seconds,
                    .reading = new_queue(),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .filling = new_queue()};
    stopping = false;
    /* It stays in place, so that a signal which comes after the end does no harm. */
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESTART}, NULL);
    if (pthread_create(&r->thread, NULL, receive, r) != 0) {
        free_receiver(r);
        return failure(LKS_ERROR_UNAVAILABLE, "can't start a thread");
    }
    *feed = &r->feed;
    return success();
}
