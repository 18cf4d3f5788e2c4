#include "compare/files/radio/ssmif.h"

#include "common/output_file.h"
#include "common/paths.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A frame counts its stands in 16 bits, and each has two dipoles. */
enum { LONGEST_LIST = 2 * 65535, LARGEST_FILE = 16 << 20 };

typedef struct {
    const char *key, *value;
} line;

struct ssmif {
    char *text;
    int count;
    line lines[]; /* all of them; a blank one has no key */
};

/* The whole of a regular file of modest size, or NULL. */
static char *read_text(const char *path)
{
    enum { PADDING = 8 }; /* for is_binary */
    struct stat about;
    bool modest = stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size <= LARGEST_FILE;
    note_input(path);
    FILE *file = modest ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char *text = zeroed(about.st_size + PADDING, 1);
    text[fread(text, 1, about.st_size, file)] = 0;
    fclose(file);
    return text;
}

/* That form starts with the format's version, in four bytes, and the station's two letters. */
static bool is_binary(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return bytes[0] && !bytes[1] && !bytes[2] && !bytes[3] && isupper(bytes[4]) && isupper(bytes[5]) &&
           !bytes[6];
}

bool is_station_file(const char *path)
{
    char *text = read_text(path);
    bool found = text && (strstr(text, "STD_LX[") || strstr(text, "N_STD") || is_binary(text));
    free(text);
    return found;
}

lks_status ssmif_open(const char *path, ssmif **file)
{
    char *text = read_text(path);
    if (!text)
        return file_failure("read", "it");
    if (is_binary(text)) {
        free(text);
        return bad_input("it is a binary station file; give the text one, ssmif.txt");
    }
    int count = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        count++;
    ssmif *f = *file = zeroed(1, sizeof *f + count * sizeof(line));
    *f = (ssmif){text, count};
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; /* a byte-order mark */
    for (line *l = f->lines; text; l++) {
        char *words = strsep(&text, "\n"), *rest = NULL;
        words[strcspn(words, "#")] = 0;
        l->key = strtok_r(words, " \t\r", &rest);
        l->value = l->key ? strtok_r(NULL, " \t\r", &rest) : NULL;
    }
    return success();
}

void ssmif_close(ssmif *file)
{
    if (file)
        free(file->text);
    free(file);
}

/* Steps over "[N]". 0 if that is not there, or N is not from 1 to `most`. */
static long take_index(const char **text, long most)
{
    char *end = NULL;
    long index = **text == '[' ? strtol(*text + 1, &end, 10) : 0;
    if (index < 1 || index > most || *end != ']')
        return 0;
    *text = end + 1;
    return index;
}

enum { OTHER_KEY = -2, EVERY_ELEMENT = -1 };

static lks_status read_line(const ssmif *file, int number, const char *key, int row, int *element,
                            double *value)
{
    const line *l = &file->lines[number];
    const char *rest = l->key && strncmp(l->key, key, strlen(key)) == 0 ? l->key + strlen(key) : NULL;
    *element = !rest || (*rest && *rest != '[') ? OTHER_KEY : EVERY_ELEMENT;
    if (*element == OTHER_KEY)
        return success();
    if (*rest) {
        long first = take_index(&rest, LONGEST_LIST / GREATER(row, 1));
        long second = row ? take_index(&rest, row) : 1;
        if (!first || !second || *rest)
            return bad_input("line %d: %.40s names no stand, cable or input; they count from 1", number + 1,
                             l->key);
        *element = (int)((first - 1) * GREATER(row, 1) + second - 1);
    }
    char *end = NULL;
    *value = l->value ? strtod(l->value, &end) : NAN;
    if (!end || *end || !isfinite(*value))
        return bad_input("line %d: %.40s is '%.40s', which is not a finite number", number + 1, l->key,
                         l->value ? l->value : "");
    return success();
}

lks_status ssmif_length(const ssmif *file, const char *key, int row, int *length)
{
    *length = 0;
    for (int number = 0, element = 0; number < file->count; number++) {
        TRY(read_line(file, number, key, row, &element, &(double){0}));
        *length = GREATER(*length, element + 1);
    }
    return success();
}

lks_status ssmif_list(const ssmif *file, const char *key, int row, double usual, int length, double *values)
{
    for (int i = 0; i < length; i++)
        values[i] = usual;
    for (int number = 0, element = 0; number < file->count; number++) {
        double value = 0;
        TRY(read_line(file, number, key, row, &element, &value));
        for (int i = 0; element == EVERY_ELEMENT && i < length; i++)
            values[i] = value;
        if (element >= 0 && element < length)
            values[element] = value;
    }
    return success();
}
