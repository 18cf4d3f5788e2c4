/* Where an LWA station and its stands are. */
#ifndef COMPARE_FILES_RADIO_STATION_H
#define COMPARE_FILES_RADIO_STATION_H

#include "compare/files/radio/ssmif.h"

typedef struct {
    bool known;
    double latitude, longitude; /* degrees north and east */
} station_site;

typedef struct {
    double position[3]; /* metres east, north and up; what the file leaves out is 0, as the format has it */
    bool incomplete;    /* the file leaves out east or north */
    bool unplaced;      /* it leaves out both, of this stand and others, which can't all be at 0 */
    bool outrigger;     /* over four times as far from the station's centre as the median stand */
} stand;

typedef struct {
    station_site site;
    int count;
    stand *stands; /* the caller frees them, on failure too */
} station;

lks_status station_read(const ssmif *file, station *s);

#endif
