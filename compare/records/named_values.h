/* Numbers and words by name, in order: a problem's parameters, a case's own rates, the libraries' versions.
 */
#ifndef COMPARE_RECORDS_NAMED_VALUES_H
#define COMPARE_RECORDS_NAMED_VALUES_H

#include "common/lists.h"
#include "common/text.h"

typedef struct {
    char *name;
    char *text;    /* NULL for a number */
    double number; /* integers stay below 2^53 */
    bool is_real;
} named_value;

typedef LIST_OF(named_value) named_values;
typedef LIST_OF(named_values) values_list;

/* NULL if there is none, or no list. */
const named_value *values_find(const named_values *values, const char *name);
/* 0 if there is none. */
int64_t values_integer(const named_values *values, const char *name);
double values_real(const named_values *values, const char *name);

/* Each replaces any value of that name, in its place. Strings are copied. */
void values_set(named_values *values, const named_value *value);
void values_set_integer(named_values *values, const char *name, int64_t value);
void values_set_real(named_values *values, const char *name, double value);
void values_set_text(named_values *values, const char *name, const char *text);
void values_update(named_values *values, const named_values *from);

named_values values_copy(const named_values *values);
void values_clear(named_values *values);

/* Is it in the list? Tools that rewrite JSON turn 1.0 into 1, which is the same value. */
bool values_hold(const named_values *values, const named_value *value);
bool values_hold_all(const named_values *values, const named_values *part);

/* As it is typed on the command line; a new string. */
char *value_text(const named_value *value);
/* "m=4 n=8", without the names that `except`, a list or NULL, has; a new string. */
char *values_text(const named_values *values, const named_values *except);
/* A new string that two lists share if, but for the names in `except`, they have the same values in any
 * order. */
char *values_key(const named_values *values, const named_values *except);

#endif
