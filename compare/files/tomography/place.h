/* Where a part of a scan is: a file, a folder or a pattern in a general format, or "FILE::/PATH" in HDF5. */
#ifndef COMPARE_FILES_TOMOGRAPHY_PLACE_H
#define COMPARE_FILES_TOMOGRAPHY_PLACE_H

#include "compare/files/tomography/beamline.h"

/* The HDF5 file that it is in, as a new string, or NULL. A folder stands for the one NeXus file in it. */
char *hdf5_file_of(const char *place);

/* A general format holds the projections alone. Free the layout even if this fails. */
lks_status place_layout(const char *place, scan_layout *layout);
void layout_free(scan_layout *layout);

/* As frames_open and dataset_list. */
lks_status place_frames(const char *place, bool one_row, frame_stack *stack);
#define ANGLE_HEADINGS "theta|angle|angles|rotation"
/* Of a table with several columns, it takes the one with that name. */
lks_status place_list(const char *place, const char *column, array *list);

#endif
