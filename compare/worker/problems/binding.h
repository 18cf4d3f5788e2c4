/* One command's words for one case, and the files that they name. */
#ifndef COMPARE_WORKER_PROBLEMS_BINDING_H
#define COMPARE_WORKER_PROBLEMS_BINDING_H

#include "common/lists.h"
#include "compare/files/adapter.h"
#include "compare/worker/problems/words.h"

struct binding {
    const lks_case *of;
    assignments words;   /* parameters and tuning parameters, once it is open */
    assignments outputs; /* a buffer's name and its path */
    given_files given;   /* an input's data stays NULL while it has a source */
    array_source sources[MAX_BUFFERS];
    const file_adapter *adapter;
    void *state;
    lks_status parsed;
};

/* Set by the request that takes live input. */
extern void (*on_listening)(void);

binding *binding_new(const lks_case *c, const text_list *words);
/* Opens the input files, and reads no more of them than it must. */
lks_status binding_open(binding *b);
/* Reads them whole, for a check. */
lks_status binding_load(binding *b);
lks_status binding_load_input(binding *b, int index);
/* Passes on what a source has to say, and closes it. */
void binding_close_source(binding *b, int index);
void binding_free(binding *b);
/* The place of an input in `given`, or -1. */
int binding_find(const binding *b, const char *input);

/* ---- infer.c ---- */

/* Sets the parameters that are not `named` so that the problem fits the files, and describes it. */
lks_status binding_infer(binding *b, lks_problem *p, const bool *named);
/* Do the files fit this described problem? A file may lack or add extents of 1. */
lks_status binding_fit(const binding *b, const lks_problem *p);

#endif
