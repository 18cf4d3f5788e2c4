/* Conveniences over Jansson, for records and for the messages between the program and its workers. */
#ifndef COMPARE_RECORDS_JSON_H
#define COMPARE_RECORDS_JSON_H

#include "common/text.h"

#include <jansson.h>

/* Always valid UTF-8 on one line, whatever the arguments hold. */
PRINTF_LIKE(1) json_t *json_text(const char *format, ...);
/* null if it is not finite. */
json_t *json_figure(double value);
/* The same, to the six digits that a measurement can claim. */
json_t *json_measure(double value);
/* A path or an argument, byte for byte; json_bytes_of reads it back into a new string. */
json_t *json_bytes(const char *bytes);
char *json_bytes_of(const json_t *value);

/* Takes the value's reference. */
void put(json_t *object, const char *key, json_t *value);
void push(json_t *list, json_t *value);
/* The object or list at `key`, which is added if it is missing. */
json_t *object_at(json_t *object, const char *key);
json_t *list_at(json_t *object, const char *key);

/* These give "", NaN, 0 and false for what is missing or of another type. */
const char *get_text(const json_t *object, const char *key);
double get_number(const json_t *object, const char *key);
int64_t get_integer(const json_t *object, const char *key);
bool get_flag(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);

/* A number or a string as it is typed on the command line. */
char *value_as_text(const json_t *value);
/* "m=4 n=8", leaving out the keys that `except`, an object or NULL, has. */
char *params_as_text(const json_t *params, const json_t *except);

#endif
