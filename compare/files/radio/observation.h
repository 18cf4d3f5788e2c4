/* The voltages that a command names, on their way to becoming the case's input. */
#ifndef COMPARE_FILES_RADIO_OBSERVATION_H
#define COMPARE_FILES_RADIO_OBSERVATION_H

#include "compare/files/adapter.h"
#include "compare/files/radio/capture.h"

typedef struct {
    array_source voltages; /* as they were recorded */
    capture_facts facts;
    int64_t band, antennas;
    int polarisations;       /* those that are wanted */
    int first_dipole;        /* of those: 0 for X, 1 for Y */
    int *inputs;             /* [antennas][polarisations]: the recorded input that each is taken from */
    double *frequencies;     /* [band], if they are needed or are a list */
    bool has_frequency_list; /* they are not f0 + f df */
} observation;

/* From `voltages`: a file, a pipe or udp://ADDRESS:PORT. */
lks_status observation_open(binding *b, observation *o);
/* From `sources`, for the given positions, or else for a station of its own, which fills them in. */
lks_status observation_simulate(binding *b, array *positions, observation *o);
/* Sets the imager's parameters of frequency, and its input `frequencies` if the band has gaps. */
lks_status observation_set_band(binding *b, bool needs_frequencies, observation *o);
/* Gives the binding the inputs that are wanted if all has gone well, frees the rest, and returns `status`. */
lks_status observation_close(binding *b, observation *o, lks_status status);

#endif
