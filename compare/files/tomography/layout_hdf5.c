/* Where a scan's parts are. DataExchange fixes their paths. NXtomo does too, but real files name the entry
 * and often the detector as they like, so a detector is any group with `data` and an `image_key`. */
#include "compare/files/tomography/beamline.h"

#include "common/lists.h"
#include "common/text.h"
#include "compare/files/tomography/links_hdf5.h"

#include <stdlib.h>
#include <string.h>

/* The deepest in use is /entry/subentry/instrument/detector. */
enum { DEEPEST = 4 };

typedef struct {
    const char *file;
    hid_t root;
} opened;

static herr_t add_name(hid_t group, const char *name, const H5L_info_t *link, void *names)
{
    (void)group;
    (void)link;
    texts_add(names, name);
    return 0;
}

/* Empty unless it is a group. Paths here have no slash at their end, so the root's is "". */
static text_list members_of(const opened *o, const char *group)
{
    text_list names = {0};
    H5Literate_by_name(o->root, *group ? group : "/", H5_INDEX_NAME, H5_ITER_INC, NULL, add_name, &names,
                       H5P_DEFAULT);
    return names;
}

/* The place of a link, broken or not, or NULL if there is none. */
static char *place_of(const opened *o, const char *group, const char *name)
{
    char *path = text_of("%s/%s", group, name);
    char *place = H5Lexists(o->root, path, H5P_DEFAULT) > 0 ? text_of("%s::%s", o->file, path) : NULL;
    free(path);
    return place;
}

static bool has(const opened *o, const char *group, const char *name)
{
    char *place = place_of(o, group, name);
    bool found = place != NULL;
    free(place);
    return found;
}

typedef struct {
    int rank; /* -1 unless it is a dataset that opens */
    hsize_t length;
    bool blank;
} outline;

static outline outline_of(const opened *o, const char *group, const char *name)
{
    char *path = text_of("%s/%s", group, name);
    hsize_t extent[H5S_MAX_RANK] = {0};
    hid_t set = H5Dopen2(o->root, path, H5P_DEFAULT), space = H5Dget_space(set),
          properties = H5Dget_create_plist(set);
    outline found = {H5Sget_simple_extent_dims(space, extent, NULL), 0,
                     set >= 0 && H5Pget_layout(properties) != H5D_VIRTUAL && !H5Dget_storage_size(set)};
    found.length = extent[0];
    H5Pclose(properties);
    H5Sclose(space);
    H5Dclose(set);
    free(path);
    return found;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as DEEPEST */
static void find_detectors(const opened *o, const char *group, int depth, text_list *found, text_list *broken)
{
    text_list names = members_of(o, group);
    if (names.count && has(o, group, "data") && has(o, group, "image_key"))
        texts_add(found, group);
    for (int i = 0; i < names.count && depth < DEEPEST; i++) {
        char *member = text_of("%s/%s", group, names.at[i]);
        if (H5Oexists_by_name(o->root, member, H5P_DEFAULT) > 0)
            find_detectors(o, member, depth + 1, found, broken);
        else
            texts_add(broken, member);
        free(member);
    }
    texts_free(&names);
}

/* Other groups link to the same frames, for plotting. */
static int standing_of(const char *detector)
{
    return text_ends_with(detector, "/instrument/detector") ? 2 : strstr(detector, "/instrument/") ? 1 : 0;
}

static lks_status try_to_open(const opened *o, const char *path)
{
    hid_t object = -1;
    TRY(open_object(o->file, path, &object));
    H5Oclose(object);
    return success();
}

/* The one of the best standing whose frames can be read. */
static lks_status choose_detector(const opened *o, const text_list *detectors, char **chosen)
{
    int best = 0, count = 0;
    char *names = NULL, *faults = NULL;
    for (int i = 0; i < detectors->count; i++)
        best = GREATER(best, standing_of(detectors->at[i]));
    for (int i = detectors->count - 1; i >= 0; i--) {
        if (standing_of(detectors->at[i]) < best)
            continue;
        char *data = text_of("%s/data", detectors->at[i]);
        lks_status status = try_to_open(o, data);
        if (status.code)
            text_join(&faults, "; ", "%s", status.message);
        if (outline_of(o, detectors->at[i], "data").rank == 3) {
            text_join(&names, ", ", "%s", data);
            *chosen = count++ ? *chosen : text_of("%s", detectors->at[i]);
        }
        free(data);
    }
    lks_status status =
        count == 1 ? success()
        : count    ? bad_input("%.150s holds %d scans; name one as FILE::PATH: %.300s", o->file, count, names)
        : faults   ? bad_input("%s", faults)
                   : bad_input("%.250s has no /exchange/data, and no detector with frames and an image_key; "
                                 "name the projections as FILE::/PATH",
                               o->file);
    free(names);
    free(faults);
    return status;
}

/* Diamond's files have no rotation_angle. The entry has a group named as the detector, for plotting its
 * frames against the motor that turned. */
static char *find_motor(const opened *o, const char *entry, const char *detector, hsize_t frames)
{
    char *group = text_of("%s%s", entry, strrchr(detector, '/')), *place = NULL;
    text_list names = members_of(o, group);
    for (int i = 0; i < names.count && !place; i++) {
        const char *name = names.at[i];
        outline list = outline_of(o, group, name);
        if ((strcasestr(name, "theta") || strcasestr(name, "angle") || strcasestr(name, "rot")) &&
            list.rank == 1 && list.length == frames)
            place = place_of(o, group, name);
    }
    texts_free(&names);
    free(group);
    return place;
}

/* The ESRF marks its alignment frames in image_key_control, and as projections in image_key. */
static void describe_nexus(const opened *o, const char *detector, const char *name, scan_layout *layout)
{
    const char *instrument = strstr(detector, "/instrument/"),
               *end = instrument ? instrument : strrchr(detector, '/');
    char *entry = text_of("%.*s", end ? (int)(end - detector) : 0, detector);
    layout->keys =
        place_of(o, detector, has(o, detector, "image_key_control") ? "image_key_control" : "image_key");
    layout->theta = place_of(o, entry, "sample/rotation_angle");
    layout->guessed = !layout->theta || standing_of(detector) < 2;
    if (!layout->theta)
        layout->theta = place_of(o, detector, "rotation_angle");
    if (!layout->theta)
        layout->theta = place_of(o, entry, "data/rotation_angle");
    if (!layout->theta && end)
        layout->theta = find_motor(o, entry, detector, outline_of(o, detector, name).length);
    free(entry);
}

static void describe_scan(const opened *o, const char *group, const char *name, scan_layout *layout)
{
    layout->projections = text_of("%s::%s/%s", o->file, group, name);
    if (!text_is(name, "data"))
        return;
    layout->flats = place_of(o, group, "data_white");
    layout->darks = outline_of(o, group, "data_dark").blank ? NULL : place_of(o, group, "data_dark");
    layout->theta = place_of(o, group, "theta");
    if (!layout->theta && !layout->flats)
        describe_nexus(o, group, name, layout);
}

static lks_status search_group(const opened *o, const char *group, scan_layout *layout)
{
    char *chosen = text_of("%s/exchange", group);
    lks_status status = success();
    if (has(o, chosen, "data")) {
        describe_scan(o, chosen, "data", layout);
    } else if (has(o, group, "data") && has(o, group, "data_white")) {
        describe_scan(o, group, "data", layout);
    } else {
        text_list detectors = {0}, broken = {0};
        free(chosen);
        chosen = NULL;
        find_detectors(o, group, 0, &detectors, &broken);
        /* With no detector in sight, it may lie behind a broken link. */
        status = !detectors.count && broken.count ? try_to_open(o, broken.at[0]) : success();
        if (!status.code)
            status = choose_detector(o, &detectors, &chosen);
        if (!status.code)
            describe_scan(o, chosen, "data", layout);
        texts_free(&detectors);
        texts_free(&broken);
    }
    free(chosen);
    return status;
}

lks_status find_layout(const char *file, const char *inside, scan_layout *layout)
{
    opened o = {file, -1};
    hid_t start = -1;
    *layout = (scan_layout){0};
    TRY(open_object(file, inside, &start));
    layout->named = H5Iget_type(start) == H5I_DATASET;
    H5Oclose(start);
    TRY(open_object(file, "/", &o.root));
    text_list names = split_text(inside, "/");
    char *group = text_of("%s", "");
    for (int i = 0; i < names.count - layout->named; i++)
        text_add(&group, "%s%s", *names.at[i] ? "/" : "", names.at[i]);
    lks_status status = success();
    if (layout->named)
        describe_scan(&o, group, names.at[names.count - 1], layout);
    else
        status = search_group(&o, group, layout);
    H5Oclose(o.root);
    texts_free(&names);
    free(group);
    return status;
}
