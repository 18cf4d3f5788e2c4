/* The words of a command line that the radio adapters read for themselves. */
#ifndef COMPARE_FILES_RADIO_WORDS_H
#define COMPARE_FILES_RADIO_WORDS_H

#include "compare/files/adapter.h"

/* Such a word can't be a list. `value` arrives holding the default. */
lks_status read_word(const binding *b, const char *name, double least, double *value);
/* For a word that the case does not have, and that is one of two. `is_second` arrives holding the default. */
lks_status take_choice(binding *b, const char *name, const char *first, const char *second, bool *is_second);
/* Sets a parameter, unless the user has. */
void suggest(binding *b, const char *name, double value);

/* The file that a word names, in memory and in the type that the case takes. */
lks_status load_as(binding *b, const char *name, lks_type type, array *a);
/* The same, as f64 [rows][3]. */
lks_status load_triples(binding *b, const char *name, const char *columns, array *a);

#endif
