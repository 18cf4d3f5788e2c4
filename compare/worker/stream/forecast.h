/* What overlapping copies with compute should gain, and why it didn't. Arithmetic only. */
#ifndef COMPARE_WORKER_STREAM_FORECAST_H
#define COMPARE_WORKER_STREAM_FORECAST_H

/* Seconds for one item, each measured alone from pinned memory. */
typedef struct {
    double upload, compute, download;
    double duplex; /* an upload and a download at once, which share the bus or a copy engine */
    double issue;  /* the host's, in queueing all three */
} phases;

/* Over one stream, for that many items with `depth` of them in flight. */
double predicted_gain(const phases *p, int depth, int items);
/* One sentence, as a new string. */
char *explain_gain(const phases *p, int depth, int items, double measured);

#endif
