#include "compare/records/reader.h"

#include "common/samples.h"
#include "compare/records/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_BYTES = 1 << 16, MOST_BYTES = 1 << 30, LONGEST_CHARACTER = 4 };
/* In a cut record each open object is parsed again, in the search for a run. Those of Lockstep nest far less.
 */
enum { DEEPEST_CUT = 16 };

/* A place in a window that slides over the file. */
typedef struct {
    const char *name, *at, *end;
    int line;
    FILE *stream;
    char *window;
    size_t passed; /* the bytes before the window */
} cursor;

/* Drops what lies behind, and doubles what lies ahead. False if there is no more, or no room for it. */
static bool read_more(cursor *c)
{
    size_t ahead = c->end - c->at, room = GREATER(2 * ahead, LEAST_BYTES);
    if (feof(c->stream) || ferror(c->stream) || room > MOST_BYTES)
        return false;
    char *window = memcpy(must_have(malloc(room)), c->at, ahead);
    c->passed += c->at - c->window;
    free(c->window);
    c->at = c->window = window;
    c->end = window + ahead + fread(window + ahead, 1, room - ahead, c->stream);
    return true;
}

static bool looking_at(const cursor *c, const char *bytes)
{
    return (size_t)(c->end - c->at) >= strlen(bytes) && memcmp(c->at, bytes, strlen(bytes)) == 0;
}

static void advance(cursor *c, size_t count)
{
    const char *to = c->at + count;
    for (const char *at = c->at; (at = memchr(at, '\n', to - at)); at++)
        c->line++;
    c->at = to;
}

/* A BOM comes with each of several joined files, and NULs fill a file's end when its machine went down. */
static void skip_blanks(cursor *c)
{
    while (c->at < c->end && (strchr(" \t\r\n", *c->at) || looking_at(c, "\xEF\xBB\xBF")))
        advance(c, *c->at == '\xEF' ? 3 : 1);
}

static const char *take_digits(const char *at, uint64_t *value)
{
    for (; *at >= '0' && *at <= '9'; at++)
        *value = 10 * *value + (*at - '0');
    return at;
}

/* A sample as Lockstep writes it, and where it ends; NULL for any other form. Fifteen digits are exact in a
 * double, as are powers of ten up to 22, so one division rounds as strtod does, in a tenth of the time. */
static const char *take_sample(const char *at, double *sample)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint64_t digits = 0, exponent = 0;
    const char *point = take_digits(at, &digits);
    const char *last = *point == '.' ? take_digits(point + 1, &digits) : point;
    const char *end = last[0] == 'e' && last[1] == '-' ? take_digits(last + 2, &exponent) : last;
    exponent += last > point ? last - point - 1 : 0;
    bool is_json = point > at && (*at != '0' || point == at + 1) && last != point + 1 && end != last + 2;
    if (!is_json || last - at > 15 || end - last > 4 || exponent >= COUNT_OF(powers))
        return NULL;
    *sample = (double)digits / powers[exponent];
    return end;
}

/* Returns the list's closing bracket, or NULL. */
static const char *take_samples(const char *opening, real_list *times)
{
    double taken[MAX_SAMPLES];
    const char *at = opening;
    int count = 0;
    do
        at = take_sample(at + 1 + (at[1] == ' '), &taken[count++]);
    while (at && *at == ',' && count < MAX_SAMPLES);
    if (!at || *at != ']')
        return NULL;
    *times = (real_list){count, memcpy(zeroed(count, sizeof *taken), taken, count * sizeof *taken)};
    return at;
}

/* Samples are most of a file, and Jansson would spend most of a command's time on them. So where a result has
 * a line to itself, they are taken out before it is decoded. NULL otherwise. */
static json_t *decode_timed_line(const cursor *c, size_t *length, real_list *times)
{
    static const char key[] = "\"samples\":";
    const char *line_end = memchr(c->at, '\n', c->end - c->at);
    if (line_end && line_end > c->at && line_end[-1] == '\r')
        line_end--;
    if (!line_end || line_end == c->at || line_end[-1] != '}' || memchr(c->at, '\0', line_end - c->at))
        return NULL;
    *length = line_end - c->at;
    char *line = memcpy(zeroed(*length + sizeof "null", 1), c->at, *length), *opening = strstr(line, key);
    while (opening && *(opening += strlen(key) + (opening[strlen(key)] == ' ')) != '[')
        opening = strstr(opening, key); /* that was a parameter */
    const char *closing = opening && !strstr(line, "null") ? take_samples(opening, times) : NULL;
    json_t *record = NULL;
    if (closing) { /* The line's only null takes their place, and shows whose they were. */
        memmove(opening + strlen("null"), closing + 1, strlen(closing + 1) + 1);
        memcpy(opening, "null", strlen("null"));
        record = json_loads(line, 0, NULL);
    }
    free(line);
    if (field_is(record, "type", "result") && json_is_null(json_object_get(record, "samples")))
        return record;
    json_decref(record);
    free(times->at);
    *times = (real_list){0};
    return NULL;
}

/* On success, error->position is the value's length. */
static json_t *decode(const cursor *c, json_error_t *error)
{
    size_t flags = JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, size = c->end - c->at;
    json_t *value = json_loadb(c->at, size, flags, error);
    if (!value && json_error_code(error) == json_error_numeric_overflow)
        value = json_loadb(c->at, size, flags | JSON_DECODE_INT_AS_REAL, error);
    return value;
}

/* Likewise, with a result's samples apart. */
static json_t *decode_record(const cursor *c, json_error_t *error, real_list *times)
{
    size_t length = 0, i = 0;
    json_t *record = decode_timed_line(c, &length, times), *sample = NULL;
    error->position = (int)length;
    record = record ? record : decode(c, error);
    if (field_is(record, "type", "result")) {
        json_array_foreach (json_object_get(record, "samples"), i, sample)
            LIST_ADD(*times, json_is_null(sample) ? NAN : json_number_value(sample));
        json_object_del(record, "samples");
    }
    return record;
}

/* Adds the bytes that it parsed. */
static bool at_a_run(const cursor *c, int64_t *parsed)
{
    json_error_t error = {0};
    json_t *record = *c->at == '{' ? decode(c, &error) : NULL;
    *parsed += error.position;
    bool found = field_is(record, "type", "run");
    json_decref(record);
    return found;
}

/* A record that was cut is sound up to its last token, and is followed by the file's end or by the run that
 * cat put after it. */
static bool skip_cut_record(cursor *c)
{
    cursor next = *c;
    const char *line_end = memchr(c->at, '\n', c->end - c->at);
    int64_t parsed = 0, most = DEEPEST_CUT * ((line_end ? line_end : c->end) - c->at) + LEAST_BYTES;
    for (; next.at < next.end && !strchr("\r\n", *next.at) && !at_a_run(&next, &parsed); next.at++)
        if (parsed > most)
            return false;
    json_error_t error;
    json_decref(decode(&(cursor){.at = c->at, .end = next.at}, &error));
    bool sound = json_error_code(&error) == json_error_premature_end_of_input ||
                 (error.position + LONGEST_CHARACTER >= next.at - c->at && next.at[-1] != '}');
    skip_blanks(&next);
    if (!sound || (next.at < next.end && !at_a_run(&next, &parsed)))
        return false;
    *c = next;
    return true;
}

static lks_status check_record(const cursor *c, const json_t *record)
{
    static const char *const needed[] = {"case", "variant", "verdict"};
    if (!*get_text(record, "type"))
        return bad_input("%.300s, line %d: this is not a record of Lockstep's; it has no type", c->name,
                         c->line);
    if (field_is(record, "type", "run") && get_number(record, "format") > RESULTS_FORMAT)
        return bad_input("%.300s, line %d: results format %g needs a newer Lockstep than " LKS_VERSION,
                         c->name, c->line, get_number(record, "format"));
    if (!field_is(record, "type", "result"))
        return success();
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!*get_text(record, needed[i]))
            return bad_input("%.300s, line %d: a result's %s must be text", c->name, c->line, needed[i]);
    if (!json_is_object(json_object_get(record, "params")))
        return bad_input("%.300s, line %d: a result's params must be an object", c->name, c->line);
    return success();
}

/* False at the file's end. */
static bool find_record(cursor *c)
{
    for (skip_blanks(c); c->end - c->at < LONGEST_CHARACTER && read_more(c);)
        skip_blanks(c);
    return c->at < c->end;
}

static lks_status take_records(cursor *c, record_taker *take, void *context, results_extent *extent)
{
    read_more(c);
    if (looking_at(c, "\xFF\xFE") || looking_at(c, "\xFE\xFF"))
        return bad_input("%.300s is in UTF-16; save it as UTF-8", c->name);
    while (find_record(c)) {
        if (*c->at != '{')
            return bad_input("%.300s, line %d: this is not a record of a results file", c->name, c->line);
        json_error_t error;
        real_list times = {0};
        json_t *record = decode_record(c, &error, &times);
        bool too_deep = false;
        while (!record && !(too_deep = json_error_code(&error) == json_error_stack_overflow) && read_more(c))
            record = decode_record(c, &error, &times);
        if (!record) {
            extent->cut_line = c->line;
            if (!too_deep && feof(c->stream) && skip_cut_record(c))
                continue;
            return bad_input("%.300s, line %d is damaged: %s", c->name, c->line, error.text);
        }
        lks_status status = check_record(c, record);
        if (!status.code)
            take(context, record, times);
        free(times.at);
        json_decref(record);
        TRY(status);
        advance(c, error.position);
        if (c->end - c->at < 2)
            read_more(c);
        advance(c, looking_at(c, "\r\n") ? 2 : looking_at(c, "\n"));
        extent->whole_bytes = c->passed + (c->at - c->window);
    }
    return success();
}

lks_status results_parse(const char *name, FILE *stream, record_taker *take, void *context,
                         results_extent *extent)
{
    *extent = (results_extent){0};
    char *empty = zeroed(1, 1);
    cursor c = {name, empty, empty, .line = 1, .stream = stream, .window = empty};
    lks_status status = take_records(&c, take, context, extent);
    status = ferror(stream) ? file_failure("read", name) : status;
    free(c.window);
    return status;
}

lks_status results_scan(const char *path, record_taker *take, void *context, results_extent *extent)
{
    *extent = (results_extent){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return file_failure("read", path);
    lks_status status = results_parse(path, stream, take, context, extent);
    fclose(stream);
    return status;
}
