#include "compare/files/radio/station.h"

#include "common/output_file.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_STANDS = 65535, LARGEST_FILE = 16 << 20 };

/* The whole of a regular file of modest size, or NULL. */
static char *read_text(const char *path)
{
    struct stat about;
    bool modest = stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size <= LARGEST_FILE;
    FILE *file = modest ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char *text = zeroed(about.st_size + 1, 1);
    text[fread(text, 1, about.st_size, file)] = 0;
    fclose(file);
    return text;
}

bool is_station_file(const char *path)
{
    char *text = read_text(path);
    bool found = text && (strstr(text, "STD_LX[") || strstr(text, "N_STD"));
    free(text);
    return found;
}

typedef struct {
    double declared, latitude, longitude; /* NaN until they are read */
    long highest;
    double positions[MOST_STANDS][3]; /* a stand that is not listed is at 0, as the format has it */
} station;

static lks_status read_number(const char *key, const char *text, double *value)
{
    char *end = NULL;
    *value = text ? strtod(text, &end) : NAN;
    return end && !*end && isfinite(*value)
               ? success()
               : bad_input("%.40s is '%.40s', which is not a finite number", key, text ? text : "");
}

static lks_status read_line(char *line, station *s)
{
    char *rest = NULL, *end = NULL;
    line[strcspn(line, "#")] = 0;
    const char *key = strtok_r(line, " \t\r", &rest), *text = key ? strtok_r(NULL, " \t\r", &rest) : NULL;
    if (!key)
        return success();
    if (text_is(key, "N_STD") || text_is(key, "GEO_N") || text_is(key, "GEO_E"))
        return read_number(key, text,
                           key[0] == 'N'   ? &s->declared
                           : key[4] == 'N' ? &s->latitude
                                           : &s->longitude);
    if (strncmp(key, "STD_L", 5) != 0 || key[5] < 'X' || key[5] > 'Z' || key[6] != '[')
        return success();
    long stand = strtol(key + 7, &end, 10);
    if (!text_is(end, "]") || stand < 1 || stand > MOST_STANDS)
        return bad_input("%.40s names no stand; they count from 1", key);
    s->highest = GREATER(s->highest, stand);
    return read_number(key, text, &s->positions[stand - 1][key[5] - 'X']);
}

static lks_status read_lines(const char *path, char *text, station *s, array *positions)
{
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; /* a byte-order mark */
    for (int number = 1; text; number++) {
        lks_status status = read_line(strsep(&text, "\n"), s);
        if (status.code)
            return bad_input("%.250s, line %d: %.200s", path, number, status.message);
    }
    double stands = isnan(s->declared) ? (double)s->highest : s->declared;
    if (!s->highest)
        return bad_input("%.250s gives no stand's position", path);
    if (stands < (double)s->highest || stands > MOST_STANDS || stands != floor(stands))
        return bad_input("%.250s: N_STD is %g, but its stands go up to %ld", path, stands, s->highest);
    TRY(array_create(positions, LKS_F64, LKS_SHAPE((int64_t)stands, 3)));
    memcpy(positions->data, s->positions, array_bytes(positions));
    return success();
}

lks_status station_read(const char *path, array *positions, station_site *site)
{
    *positions = (array){0};
    char *text = read_text(path);
    if (!text)
        return file_failure("read", path);
    station *s = zeroed(1, sizeof *s);
    s->declared = s->latitude = s->longitude = NAN;
    lks_status status = read_lines(path, text, s, positions);
    *site = (station_site){fabs(s->latitude) <= 90 && !isnan(s->longitude), s->latitude, s->longitude};
    free(s);
    free(text);
    return status;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int64_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

void find_outriggers(const double *positions, int64_t stands, bool *outrigger)
{
    double *values = zeroed(stands, sizeof *values), centre[2];
    for (int axis = 0; axis < 2; axis++) {
        for (int64_t i = 0; i < stands; i++)
            values[i] = positions[3 * i + axis];
        centre[axis] = median(values, stands);
    }
    for (int64_t i = 0; i < stands; i++)
        values[i] = hypot(positions[3 * i] - centre[0], positions[3 * i + 1] - centre[1]);
    double limit = 4 * median(values, stands);
    for (int64_t i = 0; i < stands; i++)
        outrigger[i] =
            limit > 0 && hypot(positions[3 * i] - centre[0], positions[3 * i + 1] - centre[1]) > limit;
    free(values);
}
