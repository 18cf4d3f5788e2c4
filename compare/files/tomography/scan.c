#include "compare/files/tomography/scan.h"

#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NXtomo's image_key. The ESRF's frames for alignment have -1. */
enum { KEY_ALIGNMENT = -1, KEY_PROJECTION, KEY_FLAT, KEY_DARK, KEY_INVALID };

static bool is_number(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end > text && !*end && isfinite(*value);
}

bool is_angle_span(const char *theta, double *first, double *last)
{
    const char *dots = strstr(theta, "..");
    char *before = text_of("%.*s", dots ? (int)(dots - theta) : 0, theta);
    bool is = dots && is_number(before, first) && is_number(dots + 2, last) && access(theta, F_OK) != 0;
    free(before);
    return is;
}

/* With no keys, all the frames. */
static void pick_frames(frame_set *set, const frame_stack *stack, const array *keys, int key)
{
    free(set->frames);
    set->stack = stack;
    set->frames = zeroed(stack->frames, sizeof *set->frames);
    set->count = 0;
    for (int64_t frame = 0; frame < stack->frames; frame++)
        if (!keys->data || ((const double *)keys->data)[frame] == key)
            set->frames[set->count++] = frame;
    set->given = set->count > 0;
}

static lks_status load_keys(const char *place, int64_t frames, array *keys)
{
    TRY(place_list(place, "key|keys", keys));
    if (array_scalars(keys) != frames)
        return bad_input("%.300s has %" PRId64 " keys for %" PRId64 " frames", place, array_scalars(keys),
                         frames);
    for (int64_t i = 0; i < frames; i++) {
        double key = ((const double *)keys->data)[i];
        if (key != floor(key) || key < KEY_ALIGNMENT || key > KEY_INVALID)
            return bad_input("%.300s: frame %" PRId64
                             " has the key %g, which is none of 0 (projection), 1 (flat), "
                             "2 (dark) and 3 (invalid)",
                             place, i, key);
    }
    return success();
}

/* The frames at a place that have this key. A file of flats alone may call them projections. */
static lks_status open_frames(scan *s, const char *place, const char *keys_place, int key, bool one_row,
                              array *keys, frame_set *set)
{
    TRY(place_frames(place, one_row, &set->own));
    if (set->own.remark)
        texts_add(&s->notes, set->own.remark);
    if (keys_place)
        TRY(load_keys(keys_place, set->own.frames, keys));
    pick_frames(set, &set->own, keys, key);
    if (!set->count)
        pick_frames(set, &set->own, keys, KEY_PROJECTION);
    return set->count ? success()
                      : bad_input("%.300s has no frame with the key %d, or %s", keys_place, key,
                                  (const char *[]){"projection", "flat", "dark"}[key]);
}

/* Flats or darks that are apart from the projections: a level, frames, or those of another scan. */
static lks_status open_reference(scan *s, const char *place, int key, frame_set *set)
{
    if (is_number(place, &set->level) && access(place, F_OK) != 0) {
        set->given = true;
        return success();
    }
    scan_layout layout;
    array keys = {0};
    lks_status status = place_layout(place, &layout);
    const char *apart = key == KEY_FLAT ? layout.flats : layout.darks;
    if (!status.code)
        status = open_frames(s, apart ? apart : layout.projections, apart ? NULL : layout.keys, key,
                             s->rows == 1, &keys, set);
    layout_free(&layout);
    array_free(&keys);
    if (!status.code && (set->own.rows != s->rows || set->own.bins != s->bins))
        return bad_input("the frames of %.300s are %" PRId64 "x%" PRId64 ", but the data's are %" PRId64
                         "x%" PRId64,
                         place, set->own.rows, set->own.bins, s->rows, s->bins);
    return status;
}

static lks_status mark_air(scan *s, const char *text)
{
    text_list items = split_text(text, ",");
    lks_status status = success();
    s->air = zeroed(s->bins, sizeof *s->air);
    for (int i = 0; i < items.count && !status.code; i++) {
        index_range bins = {0};
        status = parse_range("air", items.at[i], s->bins, &bins);
        for (int64_t k = 0; k < bins.count; k++)
            s->air[range_at(bins, k)] = true;
    }
    texts_free(&items);
    return status;
}

static lks_status open_references(scan *s, const scan_words *w, const scan_layout *layout, const array *keys)
{
    if (layout->flats)
        TRY(open_reference(s, layout->flats, KEY_FLAT, &s->flats));
    else if (keys->data)
        pick_frames(&s->flats, s->projections.stack, keys, KEY_FLAT);
    if (layout->darks)
        TRY(open_reference(s, layout->darks, KEY_DARK, &s->darks));
    else if (keys->data)
        pick_frames(&s->darks, s->projections.stack, keys, KEY_DARK);
    if (w->air)
        TRY(mark_air(s, w->air));
    s->raw = s->flats.given || s->air;
    if (!s->raw && (!layout->named || keys->data))
        return bad_input("%.200s has no %s; give flats=FILE, flats=LEVEL or air=BINS",
                         w->projections ? w->projections : w->sinogram,
                         keys->data ? "flat frames (key 1)" : "/exchange/data_white");
    if (!s->raw && s->darks.given)
        return bad_input("darks are of no use without flats or air");
    if (s->flats.given && !s->flats.stack && s->flats.level <= s->darks.level)
        return bad_input("flats is %g, which is not above dark", s->flats.level);
    if (s->flats.count && !s->darks.given)
        texts_add(&s->notes, "the scan has no dark frames, so dark is taken as 0");
    return success();
}

/* A list may have an angle for every frame, flats and darks too. */
static lks_status load_angles(scan *s, const char *place)
{
    double first = 0, last = 0;
    if (is_angle_span(place, &first, &last)) {
        TRY(array_create(&s->theta, LKS_F64, LKS_SHAPE(s->angles)));
        for (int64_t i = 0; i < s->angles; i++)
            ((double *)s->theta.data)[i] =
                first + (last - first) * (double)i / (double)GREATER(s->angles - 1, 1);
        return success();
    }
    TRY(place_list(place, ANGLE_HEADINGS, &s->theta));
    int64_t count = array_scalars(&s->theta);
    double *theta = s->theta.data;
    if (count != s->angles && (s->by_row || count != s->projections.own.frames))
        return bad_input("%.300s has %" PRId64 " angles for %" PRId64
                         " projections; it needs one angle for each",
                         place, count, s->angles);
    for (int64_t i = 0; count > s->angles && i < s->angles; i++)
        theta[i] = theta[s->projections.frames[i]];
    s->theta.shape = LKS_SHAPE(s->angles);
    return success();
}

/* "::/PATH" is in the scan's own file. */
static void overrule(char **place, const char *word, const char *file)
{
    if (!word)
        return;
    free(*place);
    *place = text_of("%s%s", file && strncmp(word, "::", 2) == 0 ? file : "", word);
}

static lks_status open_parts(scan *s, const scan_words *w, const char *file, scan_layout *layout, array *keys)
{
    TRY(place_layout(w->projections ? w->projections : w->sinogram, layout));
    overrule(&layout->flats, w->flats, file);
    overrule(&layout->darks, w->darks, file);
    overrule(&layout->keys, w->keys, file);
    overrule(&layout->theta, w->theta, file);
    s->by_row = !w->projections && !file;
    if (s->by_row && w->keys)
        return bad_input("keys sort the frames of projections=FILE, and a sinogram has none");
    TRY(open_frames(s, layout->projections, layout->keys, KEY_PROJECTION, !s->by_row, keys, &s->projections));
    const frame_stack *stack = s->projections.stack;
    s->rows = s->by_row ? stack->frames : stack->rows;
    s->angles = s->by_row ? stack->rows : s->projections.count;
    s->bins = stack->bins;
    if (layout->guessed && !layout->named)
        texts_addf(&s->notes, "the frames are taken from %s", layout->projections);
    TRY(open_references(s, w, layout, keys));
    if (w->arc)
        return success();
    if (!layout->theta && file)
        texts_add(&s->notes,
                  "the scan gives no angles, so they are taken as an even half turn; see theta and arc");
    else if (layout->guessed && !w->theta)
        texts_addf(&s->notes, "the angles are taken from %s", layout->theta);
    return layout->theta ? load_angles(s, layout->theta) : success();
}

lks_status scan_open(const scan_words *words, scan **opened)
{
    scan *s = zeroed(1, sizeof *s);
    char *file = hdf5_file_of(words->projections ? words->projections : words->sinogram);
    scan_layout layout = {0};
    array keys = {0};
    lks_status status = open_parts(s, words, file, &layout, &keys);
    layout_free(&layout);
    array_free(&keys);
    free(file);
    if (status.code)
        scan_close(s);
    *opened = status.code ? NULL : s;
    return status;
}

void scan_close(scan *s)
{
    frame_set *sets[] = {&s->projections, &s->flats, &s->darks};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (sets[i]->own.close)
            sets[i]->own.close(&sets[i]->own);
        free(sets[i]->own.remark);
        free(sets[i]->frames);
    }
    free(s->air);
    array_free(&s->theta);
    texts_free(&s->notes);
    free(s);
}
