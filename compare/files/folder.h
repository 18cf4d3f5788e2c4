/* A folder, or a pattern such as "scan/proj_*.tif", as a stack with a step for each file. */
#ifndef COMPARE_FILES_FOLDER_H
#define COMPARE_FILES_FOLDER_H

#include "compare/files/stream.h"

typedef struct {
    char **paths;
    int64_t count;
    int64_t left_out; /* notes and logs that lie among images */
} file_list;

/* Is it a folder, or a pattern that is not itself some file's name? */
bool names_several_files(const char *path);
/* In natural order, so that t9 comes before t10. Hidden files and folders are passed over. There is at least
 * one path on success, and nothing to free on failure. */
lks_status list_files(const char *path, file_list *list);
void file_list_free(file_list *list);

/* Only the first file is opened now. The others must have its type and shape when they are read. */
lks_status open_folder(const char *path, array_source *source);

#endif
