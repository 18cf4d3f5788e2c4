/* The text of an LWA station's SSMIF file: lines of `KEY[i] value  # comment`, with indices from 1. */
#ifndef COMPARE_FILES_RADIO_SSMIF_H
#define COMPARE_FILES_RADIO_SSMIF_H

#include "common/status.h"

#include <stdbool.h>

typedef struct ssmif ssmif;

/* Is it a regular file with SSMIF keywords, or the binary form of one? */
bool is_station_file(const char *path);
lks_status ssmif_open(const char *path, ssmif **file);
void ssmif_close(ssmif *file);

/* In the calls below, KEY[i] is element i - 1 of a list. With `row` above 0, the key has two indices, and
 * KEY[i][k] is element (i - 1) row + k - 1. */

/* The length of list that holds every element which the file gives. */
lks_status ssmif_length(const ssmif *file, const char *key, int row, int *length);
/* Fills the list with `usual`, and then with the file's values. A key with no index sets every element. */
lks_status ssmif_list(const ssmif *file, const char *key, int row, double usual, int length, double *values);

#endif
