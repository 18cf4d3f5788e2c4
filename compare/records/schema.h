/* A record is a struct, and its schema is a table of its fields. Converting to and from JSON, copying and
 * freeing all follow from that table. A record owns its strings, lists and pointers, and all zeros is a valid
 * empty one. */
#ifndef COMPARE_RECORDS_SCHEMA_H
#define COMPARE_RECORDS_SCHEMA_H

#include "compare/records/named_values.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct json_t json_t;

typedef LIST_OF(int64_t) integer_list;
typedef LIST_OF(double) real_list;

/* A flag that may be missing. */
typedef enum { UNSAID, SAID_NO, SAID_YES } maybe;

typedef enum {
    FIELD_TEXT,
    FIELD_FLAG,
    FIELD_MAYBE,
    FIELD_INTEGER,
    FIELD_REAL, /* null when it is not finite, which reads back as NaN */
    FIELD_WORD, /* an enum, by its permanent word; 0 has none, and stands for any that is not known */
    FIELD_VALUES,
    FIELD_RECORD,
    FIELD_OPEN /* JSON that is only passed on */
} field_kind;

enum {
    ALWAYS = 1,   /* written even when it is zero or empty; any other field is then left out */
    MEASURED = 2, /* a real, written to the six digits that a measurement can claim */
    BYTES = 4,    /* a path or an argument, which need not be UTF-8 */
    LIST = 8,     /* a LIST_OF them */
    POINTER = 16, /* to a record that may be missing */
    FLAT = 32     /* a record whose fields stand among its parent's */
};

typedef struct schema schema;

typedef struct {
    const char *key;
    size_t offset;
    field_kind kind;
    unsigned flags;
    const schema *record;
    const char *(*word)(int value); /* NULL past the last */
} field;

struct schema {
    size_t size, count;
    const field *fields;
};

/* The entries of a table. Each takes the struct from the macro RECORD, and a member's kind from its type. */
/* clang-format off */
#define MEMBER_(name) (((RECORD *)NULL)->name)
#define KIND_(name) _Generic(MEMBER_(name), char *: FIELD_TEXT, text_list: FIELD_TEXT, bool: FIELD_FLAG, \
    int64_t: FIELD_INTEGER, integer_list: FIELD_INTEGER, double: FIELD_REAL, real_list: FIELD_REAL, \
    maybe: FIELD_MAYBE, named_values: FIELD_VALUES, values_list: FIELD_VALUES, json_t *: FIELD_OPEN)
#define LISTED_(name) _Generic(MEMBER_(name), text_list: LIST, integer_list: LIST, real_list: LIST, \
    values_list: LIST, default: 0)
#define FIELD_AS(key, name, flags) {key, offsetof(RECORD, name), KIND_(name), (flags) | LISTED_(name), NULL, NULL}
#define FIELD(name, flags) FIELD_AS(#name, name, flags)
#define WORD_AS(key, name, word) {key, offsetof(RECORD, name), FIELD_WORD, 0, NULL, word}
#define WORD(name, word) WORD_AS(#name, name, word)
#define PART(name, type, flags) {#name, offsetof(RECORD, name), FIELD_RECORD, flags, &type##_schema, NULL}
#define SCHEMA_(type, ...) static const field type##_fields[] = {__VA_ARGS__}; \
    const schema type##_schema = {sizeof(type), COUNT_OF(type##_fields), type##_fields}
#define EXPANDED_SCHEMA_(type, ...) SCHEMA_(type, __VA_ARGS__)
#define SCHEMA(...) EXPANDED_SCHEMA_(RECORD, __VA_ARGS__)
/* Defines the function for a WORD, from the words of the values 1, 2 and so on. */
#define WORDS(function, ...) const char *function(int value) { \
    static const char *const words[] = {"", __VA_ARGS__}; \
    return value >= 0 && (size_t)value < COUNT_OF(words) ? words[value] : NULL; }
/* clang-format on */

json_t *record_to_json(const schema *s, const void *record);
/* Overwrites the record. A field that is missing, or of another type, is left at zero. */
void record_from_json(const schema *s, const json_t *object, void *record);
/* A file's first record. False, and an empty record, if it can't be read. */
void record_print(FILE *out, const schema *s, const void *record);
bool record_load(const char *path, const schema *s, void *record);
/* Overwrites `to`. */
void record_copy(const schema *s, const void *from, void *to);
/* Frees what it holds, and leaves it empty. */
void record_clear(const schema *s, void *record);

/* Declares a record's schema, and these for it:
 *
 *   void TYPE_clear(TYPE *);
 *   TYPE TYPE_copy(const TYPE *);
 *   void TYPE_free(TYPE *);           of one on the heap, or NULL
 */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE_RECORD(type)                                                                                 \
    extern const schema type##_schema;                                                                       \
    static inline void type##_clear(type *record)                                                            \
    {                                                                                                        \
        record_clear(&type##_schema, record);                                                                \
    }                                                                                                        \
    static inline void type##_free(type *record)                                                             \
    {                                                                                                        \
        if (record)                                                                                          \
            type##_clear(record);                                                                            \
        free(record);                                                                                        \
    }                                                                                                        \
    static inline type type##_copy(const type *record)                                                       \
    {                                                                                                        \
        type copy;                                                                                           \
        record_copy(&type##_schema, record, &copy);                                                          \
        return copy;                                                                                         \
    }                                                                                                        \
    extern const schema type##_schema
/* NOLINTEND(bugprone-macro-parentheses) */

/* Moves a value to the heap. */
#define BOXED(value) memcpy(zeroed(1, sizeof(value)), &(value), sizeof(value))

#endif
