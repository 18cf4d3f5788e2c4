#include "compare/files/tomography/place.h"

#include "common/text.h"
#include "compare/files/files.h"
#include "compare/files/folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The signature is at byte 0, or at a power of two from 512 on. */
static bool is_hdf5(const char *path)
{
    FILE *file = is_rereadable(path) ? fopen(path, "rbe") : NULL;
    char head[8];
    bool found = false;
    for (long at = 0;
         file && !found && fseek(file, at, SEEK_SET) == 0 && fread(head, sizeof head, 1, file) == 1;
         at = GREATER(2 * at, 512))
        found = memcmp(head, "\x89HDF\r\n\x1a\n", sizeof head) == 0;
    if (file)
        fclose(file);
    return found;
}

static char *sole_nexus_file(const char *folder)
{
    file_list files = {0};
    int64_t count = 0, last = 0;
    if (list_files(folder, &files).code)
        return NULL;
    for (int64_t i = 0; i < files.count; i++)
        if (text_ends_with(files.paths[i], ".nxs") || text_ends_with(files.paths[i], ".nx")) {
            count++;
            last = i;
        }
    char *path = count == 1 ? text_of("%s", files.paths[last]) : NULL;
    file_list_free(&files);
    return path;
}

/* A file's own name may hold two colons. */
static const char *colons_in(const char *place)
{
    const char *last = NULL;
    for (const char *at = place; (at = strstr(at, "::")); at++)
        last = at;
    return last && access(place, F_OK) != 0 ? last : NULL;
}

static const char *inside_of(const char *place)
{
    return colons_in(place) && colons_in(place)[2] ? colons_in(place) + 2 : "/";
}

char *hdf5_file_of(const char *place)
{
    const char *colons = colons_in(place);
    char *file = text_of("%.*s", (int)(colons ? (size_t)(colons - place) : strlen(place)), place);
    char *found = names_several_files(file) ? sole_nexus_file(file)
                  : colons || is_hdf5(file) ? text_of("%s", file)
                                            : NULL;
    free(file);
    return found;
}

static lks_status without_hdf5(const char *place)
{
    return failure(LKS_ERROR_UNAVAILABLE, "%.300s is HDF5, and this Lockstep was built without it", place);
}

lks_status place_layout(const char *place, scan_layout *layout)
{
    char *file = hdf5_file_of(place);
    *layout = (scan_layout){.projections = file ? NULL : text_of("%s", place), .named = !file};
    lks_status status = !file         ? success()
                        : find_layout ? find_layout(file, inside_of(place), layout)
                                      : without_hdf5(place);
    free(file);
    return status;
}

void layout_free(scan_layout *layout)
{
    char *owned[] = {layout->projections, layout->flats, layout->darks, layout->keys, layout->theta};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

lks_status place_frames(const char *place, bool one_row, frame_stack *stack)
{
    char *file = hdf5_file_of(place);
    lks_status status = !file            ? frames_open(place, one_row, stack)
                        : dataset_frames ? dataset_frames(file, inside_of(place), one_row, stack)
                                         : without_hdf5(place);
    free(file);
    return status;
}

static lks_status load_list(const char *path, const char *column, array *list)
{
    array_source source;
    array as_stored;
    TRY(source_open_columns(text_is(path, "-") ? "/dev/stdin" : path, column, &source));
    TRY(source_load(&source, &as_stored));
    lks_status status = array_convert(&as_stored, LKS_F64, list);
    list->shape = LKS_SHAPE(array_scalars(&as_stored));
    array_free(&as_stored);
    return status;
}

lks_status place_list(const char *place, const char *column, array *list)
{
    char *file = hdf5_file_of(place);
    lks_status status = !file          ? load_list(place, column, list)
                        : dataset_list ? dataset_list(file, inside_of(place), list)
                                       : without_hdf5(place);
    free(file);
    return status;
}
