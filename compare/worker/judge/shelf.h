/* Keeping expectations, so that a case's variants share the work of its reference and oracle. */
#ifndef COMPARE_WORKER_JUDGE_SHELF_H
#define COMPARE_WORKER_JUDGE_SHELF_H

#include "compare/worker/judge/expectation.h"

/* The variants go through the problems in the same order, so what fits is kept, and nothing is pushed out. */
void shelf_set_room(size_t bytes);

/* One that was kept, or else a new one with only its inputs. On failure too, the caller gives it back. */
lks_status shelf_take(const lks_problem *p, data_choice data, const tolerance *user, expectation **e,
                      int *place);
void shelf_give_back(expectation *e, int place);
void shelf_clear(void);

#endif
