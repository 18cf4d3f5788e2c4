#include "compare/files/tomography/links_hdf5.h"

#include "common/output_file.h"
#include "common/paths.h"
#include "common/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Links that lead on further than this go round in a circle. */
enum { MOST_HOPS = 8 };

typedef struct {
    const char *words;
    hdf5_complaint found;
} search;

static herr_t look_at_error(unsigned depth, const H5E_error2_t *error, void *state)
{
    (void)depth;
    search *s = state;
    if (!*s->found.text && error->desc && strstr(error->desc, s->words))
        snprintf(s->found.text, sizeof s->found.text, "%s", error->desc);
    return 0;
}

hdf5_complaint complaint_with(const char *words)
{
    search s = {.words = words};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, look_at_error, &s);
    text_make_plain(s.found.text);
    return s.found;
}

static lks_status open_hdf5(const char *path, hid_t *file)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (access(path, R_OK) != 0)
        return file_failure("read", path);
    note_input(path);
    if ((*file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT)) >= 0)
        return success();
    if (*complaint_with("unable to lock").text)
        return bad_input("%.250s is locked: close the program that has it open for writing, or set "
                         "HDF5_USE_FILE_LOCKING=FALSE if none has",
                         path);
    if (*complaint_with("already open for write").text)
        return bad_input("%.250s is marked as open for writing: wait for its writer, or if that has crashed, "
                         "run h5clear -s on it",
                         path);
    return bad_input("%.300s is damaged or cut short: HDF5 can't open it", path);
}

/* Where HDF5 looks for a file that another names: under the prefix in `variable`, beside that other, and
 * here. Of an absolute path that is gone, it keeps the last part. If it is nowhere, this is where it should
 * be. */
static char *file_named_in(hid_t holder, const char *name, const char *variable)
{
    char folder[PATH_MAX] = "";
    H5Fget_name(holder, folder, sizeof folder);
    if (text_is(name, ".") || (*name == '/' && access(name, F_OK) == 0))
        return text_of("%s", *name == '/' ? name : folder);
    char *slash = strrchr(folder, '/');
    *(slash ? slash + 1 : folder) = '\0';
    const char *relative = *name == '/' ? basename(name) : name;
    char *places[] = {text_of("%s/%s", getenv(variable) ? getenv(variable) : folder, relative),
                      text_of("%s%s", folder, relative), text_of("%s", relative)};
    char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!path && (i || getenv(variable)) && access(places[i], F_OK) == 0)
            path = text_of("%s", places[i]);
        free(places[i]);
    }
    return path ? path : text_of("%s%s", *name == '/' ? "" : folder, name);
}

static lks_status open_within(const char *file, const char *inside, int hops, hid_t *object);

/* NOLINTBEGIN(misc-no-recursion): links lead to links, as far as MOST_HOPS */
static lks_status check_target(hid_t holder, const char *name, const char *variable, const char *inside,
                               int hops)
{
    char *file = file_named_in(holder, name, variable);
    hid_t object = -1;
    lks_status status = open_within(file, inside, hops + 1, &object);
    H5Oclose(object);
    free(file);
    return status;
}

/* Why the link `name` in this group leads nowhere. */
static lks_status explain_link(hid_t group, const char *name, int hops)
{
    char value[2 * PATH_MAX] = "", group_path[PATH_MAX] = "";
    const char *file = NULL, *inside = NULL;
    H5L_info_t link;
    if (H5Lget_info(group, name, &link, H5P_DEFAULT) < 0 || link.type == H5L_TYPE_HARD ||
        H5Lget_val(group, name, value, sizeof value - 1, H5P_DEFAULT) < 0)
        return success();
    if (link.type == H5L_TYPE_EXTERNAL)
        return H5Lunpack_elink_val(value, LESSER(link.u.val_size, sizeof value), NULL, &file, &inside) < 0
                   ? success()
                   : check_target(group, file, "HDF5_EXT_PREFIX", inside, hops);
    H5Iget_name(group, group_path, sizeof group_path);
    char *target = *value == '/' ? text_of("%s", value) : text_of("%s/%s", group_path, value);
    lks_status status = check_target(group, ".", "", target, hops);
    free(target);
    return status;
}

/* Follows the path as far as it goes. */
static lks_status explain_path(hid_t root, const char *file, const char *inside, int hops)
{
    char *names = text_of("%s", inside), *rest = NULL, *name = strtok_r(names, "/", &rest);
    hid_t group = H5Oopen(root, "/", H5P_DEFAULT);
    for (hid_t next = 0; name && (next = H5Oopen(group, name, H5P_DEFAULT)) >= 0; group = next) {
        H5Oclose(group);
        name = strtok_r(NULL, "/", &rest);
    }
    lks_status status = bad_input("%.200s has no %.200s", file, inside);
    if (name && H5Lexists(group, name, H5P_DEFAULT) > 0) {
        status = explain_link(group, name, hops);
        int length = (int)LESSER(name - names + strlen(name), 100);
        if (!status.code)
            status = bad_input("%.200s: %.*s is damaged", file, length, inside);
        else if (!hops)
            status = bad_input("%.120s: %.*s is a broken link: %.260s", file, length, inside, status.message);
    }
    H5Oclose(group);
    free(names);
    return status;
}

/* %b stands for 0, 1, 2 and so on. */
static void note_numbered_files(hid_t holder, const char *pattern)
{
    const char *mark = strstr(pattern, "%b");
    bool found = mark != NULL;
    for (int number = 0; found; number++) {
        char *name = text_of("%.*s%d%s", (int)(mark - pattern), pattern, number, mark + 2),
             *path = file_named_in(holder, name, "HDF5_VDS_PREFIX");
        found = access(path, F_OK) == 0;
        note_input(path);
        free(path);
        free(name);
    }
}

/* A name with a % in it is a pattern, and the dataset ends where the files do. */
static lks_status check_virtual_sources(hid_t object, int hops)
{
    hid_t properties = H5Iget_type(object) == H5I_DATASET ? H5Dget_create_plist(object) : -1;
    size_t count = 0;
    lks_status status = success();
    if (H5Pget_layout(properties) == H5D_VIRTUAL)
        H5Pget_virtual_count(properties, &count);
    for (size_t i = 0; i < count && !status.code; i++) {
        char name[PATH_MAX] = "", inside[PATH_MAX] = "";
        H5Pget_virtual_filename(properties, i, name, sizeof name - 1);
        H5Pget_virtual_dsetname(properties, i, inside, sizeof inside - 1);
        note_numbered_files(object, name);
        if (!strchr(name, '%') && !strchr(inside, '%'))
            status = check_target(object, name, "HDF5_VDS_PREFIX", inside, hops);
    }
    H5Pclose(properties);
    return status;
}

/* Each file on the way to an object holds either a link or the object, and all are inputs. */
static herr_t note_holder(const char *holder, const char *group, const char *file, const char *inside,
                          unsigned *flags, /* NOLINT(readability-non-const-parameter): HDF5's signature */
                          hid_t access_list, void *state)
{
    (void)group, (void)file, (void)inside, (void)flags, (void)access_list, (void)state;
    note_input(holder);
    return 0;
}

static hid_t follow_links(hid_t root, const char *inside)
{
    char home[PATH_MAX] = "";
    hid_t links = H5Pcreate(H5P_LINK_ACCESS);
    H5Pset_elink_cb(links, note_holder, NULL);
    hid_t object = H5Oopen(root, inside, links);
    H5Pclose(links);
    if (object >= 0 && H5Fget_name(object, home, sizeof home) > 0)
        note_input(home);
    return object;
}

static lks_status open_within(const char *file, const char *inside, int hops, hid_t *object)
{
    hid_t root = -1;
    *object = -1;
    if (hops > MOST_HOPS)
        return bad_input("its links go round in a circle");
    TRY(open_hdf5(file, &root));
    *object = follow_links(root, inside);
    lks_status status =
        *object < 0 ? explain_path(root, file, inside, hops) : check_virtual_sources(*object, hops);
    H5Fclose(root);
    if (!status.code || *object < 0)
        return status;
    H5Oclose(*object);
    *object = -1;
    return hops ? status
                : bad_input("%.120s: a source of the virtual dataset %.100s is missing: %.240s", file, inside,
                            status.message);
}
/* NOLINTEND(misc-no-recursion) */

lks_status open_object(const char *file, const char *inside, hid_t *object)
{
    return open_within(file, inside, 0, object);
}
