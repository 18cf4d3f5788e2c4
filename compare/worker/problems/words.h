/* NAME=VALUE words, as they are typed for one case. */
#ifndef COMPARE_WORKER_PROBLEMS_WORDS_H
#define COMPARE_WORKER_PROBLEMS_WORDS_H

#include "compare/worker/model/model.h"

/* "m=n=k=256..8192" is three assignments with one `tie`. */
typedef struct {
    char *name, *text;
    int tie;
} assignment;

typedef struct {
    int count, ties;
    assignment *at;
} assignments;

lks_status assignments_add_word(assignments *list, const lks_case *c, const char *word);
/* In place of any that the name has. */
void assignments_set(assignments *list, const char *name, const char *text);
void assignments_drop(assignments *list, const char *name);
const assignment *assignments_find(const assignments *list, const char *name);
void assignments_free(assignments *list);

#endif
