#include "compare/files/folder.h"

#include "common/output_file.h"
#include "common/paths.h"
#include "compare/files/codec.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DIGITS "0123456789"

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool names_several_files(const char *path)
{
    struct stat facts;
    return is_folder(path) || (strpbrk(path, "*?[") && lstat(path, &facts) != 0);
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

/* Runs of digits go by their value. strverscmp takes "010" for a fraction, and puts it before "09". */
static int natural_order(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    while (*a || *b) {
        bool numbers = strspn(a, DIGITS) && strspn(b, DIGITS);
        a += numbers ? strspn(a, "0") : 0;
        b += numbers ? strspn(b, "0") : 0;
        int length = numbers ? (int)strspn(a, DIGITS) : 1;
        int order = numbers ? length - (int)strspn(b, DIGITS) : lower_case(*a) - lower_case(*b);
        order = order || !numbers ? order : strncmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* A folder's own name may hold the characters of a pattern. */
static char *pattern_for(const char *path)
{
    if (!is_folder(path))
        return text_of("%s", path);
    char *pattern = NULL;
    for (const char *c = path; *c; c++)
        text_add(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    text_add(&pattern, "%s", text_ends_with(path, "/") ? "*" : "/*");
    return pattern;
}

lks_status list_files(const char *path, file_list *list)
{
    glob_t found = {0};
    char *pattern = pattern_for(path);
    int result = glob(pattern, GLOB_MARK | GLOB_NOSORT | (is_folder(path) ? GLOB_ERR : 0), NULL, &found);
    lks_status status = result && result != GLOB_NOMATCH ? file_failure("list", path) : success();
    bool any_arrays = false;
    for (size_t i = 0; i < found.gl_pathc; i++)
        any_arrays = any_arrays || named_as_array(found.gl_pathv[i]);
    *list = (file_list){.paths = (char **)zeroed(found.gl_pathc + 1, sizeof *list->paths)};
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (any_arrays ? named_as_array(found.gl_pathv[i]) : !text_ends_with(found.gl_pathv[i], "/"))
            list->paths[list->count++] = text_of("%s", found.gl_pathv[i]);
        else
            list->left_out += !text_ends_with(found.gl_pathv[i], "/");
    for (int64_t i = 0; i < list->count; i++)
        note_input(list->paths[i]);
    qsort((void *)list->paths, list->count, sizeof *list->paths, natural_order);
    globfree(&found);
    free(pattern);
    if (!status.code && !list->count)
        status = about_file(path, is_folder(path) ? bad_input("it is a folder with no files in it")
                                                  : bad_input("no file matches this pattern"));
    if (status.code)
        file_list_free(list);
    return status;
}

void file_list_free(file_list *list)
{
    for (int64_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free((void *)list->paths);
    *list = (file_list){0};
}

typedef struct {
    file_list files;
    lks_shape each;
    int64_t done;
} folder;

static lks_status read_member(const array_source *stack, const char *path, void *into)
{
    const folder *f = stack->state;
    array_source one;
    int64_t got = 0;
    TRY(open_file(path, false, NULL, &one));
    lks_status status =
        one.type == stack->type && shapes_equal(&one.shape, &f->each)
            ? one.read(&one, one.shape.extent[0], into, &got)
            : bad_input("%.150s is %s %s, but %.150s is %s %s, and a stack's files must be alike", path,
                        shape_as_text(&one.shape).text, dtype_of(one.type)->name, f->files.paths[0],
                        shape_as_text(&f->each).text, dtype_of(stack->type)->name);
    one.close(&one);
    return status;
}

static lks_status read_members(array_source *source, int64_t steps, void *into, int64_t *got)
{
    folder *f = source->state;
    *got = LESSER(steps, f->files.count - f->done);
    for (int64_t i = 0; i < *got; i++)
        TRY(read_member(source, f->files.paths[f->done++],
                        (char *)into + i * step_bytes(source->type, source->shape)));
    return success();
}

/* How far the first number in which two names differ goes up, or 0 if they differ first in something else. */
static double number_step(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    while (at && strchr(DIGITS, a[at - 1]))
        at--;
    if (!strspn(a + at, DIGITS) || !strspn(b + at, DIGITS))
        return 0;
    return (double)(strtoll(b + at, NULL, 10) - strtoll(a + at, NULL, 10));
}

/* A lost frame, or flats among projections, would otherwise go unseen. */
static char *describe_members(const array_source *source)
{
    const file_list *list = &((const folder *)source->state)->files;
    char *const *paths = list->paths;
    char *text = text_of("a stack of %" PRId64 " file%s, from %s to %s", list->count, plural(list->count),
                         paths[0], basename(paths[list->count - 1]));
    int64_t even = 2;
    while (even < list->count && number_step(paths[even - 1], paths[even]) == number_step(paths[0], paths[1]))
        even++;
    if (even < list->count) {
        /* The break is the larger of the two steps, or the one that is no step at all. */
        double first = number_step(paths[0], paths[1]), later = number_step(paths[even - 1], paths[even]);
        int64_t at = even == 2 && later > 0 && (first > later || first == 0) ? 1 : even;
        text_add(&text, "; the numbering breaks between %s and %s", basename(paths[at - 1]),
                 basename(paths[at]));
    }
    if (list->left_out)
        text_add(&text, "; left out: %" PRId64 " file%s of another kind", list->left_out,
                 plural(list->left_out));
    return text;
}

static void close_folder(array_source *source)
{
    file_list_free(&((folder *)source->state)->files);
    free(source->state);
}

static lks_status describe_stack(const char *path, folder *f, array_source *source)
{
    array_source first;
    TRY(list_files(path, &f->files));
    TRY(open_file(f->files.paths[0], false, NULL, &first));
    f->each = first.shape;
    source->type = first.type;
    first.close(&first);
    if (f->each.rank == (int)COUNT_OF(f->each.extent))
        return about_file(path, bad_input("a stack of its files would have more than six axes"));
    source->shape = (lks_shape){f->each.rank + 1, {f->files.count}};
    memcpy(source->shape.extent + 1, f->each.extent, f->each.rank * sizeof f->each.extent[0]);
    return shape_elements(&source->shape) < 0 ? about_file(path, bad_input("it is too large")) : success();
}

lks_status open_folder(const char *path, array_source *source)
{
    folder *f = zeroed(1, sizeof *f);
    *source = (array_source){
        .read = read_members, .remark = describe_members, .close = close_folder, .state = f, .stacked = true};
    lks_status status = describe_stack(path, f, source);
    if (status.code) {
        close_folder(source);
        *source = (array_source){0};
    }
    return status;
}
