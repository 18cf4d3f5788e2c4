/* An LWA station's SSMIF file. */
#ifndef COMPARE_FILES_RADIO_STATION_H
#define COMPARE_FILES_RADIO_STATION_H

#include "common/array.h"

typedef struct {
    bool known;
    double latitude, longitude; /* degrees north and east */
} station_site;

/* Is it a regular file with SSMIF keywords? */
bool is_station_file(const char *path);
/* `positions` becomes f64 [stands][3]; the caller frees it, on failure too. */
lks_status station_read(const char *path, array *positions, station_site *site);
/* Marks the stands that are over four times as far from the station's centre as the median one. */
void find_outriggers(const double *positions, int64_t stands, bool *outrigger);

#endif
