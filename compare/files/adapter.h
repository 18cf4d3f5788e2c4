/* A field's own files, which say more than one array does: a file that also sets parameters, a capture, an
 * image with a header. An adapter sees the command line before the general formats do. */
#ifndef COMPARE_FILES_ADAPTER_H
#define COMPARE_FILES_ADAPTER_H

#include "compare/files/stream.h"

/* The NAME=TEXT words of one command, and the data that has been read for them. */
typedef struct binding binding;

const char *binding_case(const binding *b);
/* The text given for a parameter or buffer, or NULL. */
const char *binding_word(const binding *b, const char *name);
/* Sets a parameter as if the user had typed it, in place of what they typed. */
PRINTF_LIKE(3) void binding_set_word(binding *b, const char *name, const char *format, ...);
/* For a word that is the adapter's own, and no parameter or buffer of the case. */
void binding_drop_word(binding *b, const char *name);
/* These take the data over, as that input's. Its word, if there is one, is then not opened as a file. */
void binding_add_array(binding *b, const char *input, array data);
void binding_add_source(binding *b, const char *input, array_source source);
/* A line for the user. */
PRINTF_LIKE(2) void binding_note(binding *b, const char *format, ...);
/* Says that live input has begun, so that Ctrl-C now comes as SIGUSR1. It fails in a command that takes none.
 */
lks_status binding_listen(binding *b);
/* What open_inputs hands to open_output, such as a capture's start time. It is freed with free(). */
void binding_set_state(binding *b, void *state);
void *binding_state(const binding *b);

typedef struct {
    const char *name, *path;
    lks_type type;
    lks_shape shape;
    bool open_ended; /* extent[0] is not known yet */
} output_request;

/* Either function may be NULL. They are called for built-in cases only. */
typedef struct {
    const char *cases; /* a glob */
    lks_status (*open_inputs)(binding *b);
    /* Leaves the sink zeroed to pass the file on to the general formats. `p` gives the parameters. */
    lks_status (*open_output)(binding *b, const lks_problem *p, const output_request *output,
                              array_sink *sink);
} file_adapter;

/* Puts the adapter in the program's list, so that nothing else has to name it. */
#define FILE_ADAPTER(name)                                                                                   \
    static const file_adapter *const listed_##name __attribute__((used, section("file_adapters"))) = &(name)

#endif
