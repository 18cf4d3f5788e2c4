/* The compilers that a plug-in is built with, and the CUDA Toolkit. */
#ifndef COMPARE_PROGRAM_PLUGINS_TOOLS_H
#define COMPARE_PROGRAM_PLUGINS_TOOLS_H

#include "common/lists.h"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN, LANGUAGE_CUDA, LANGUAGES } language;

/* By the file's ending; C++ unless it is another's. */
language language_of(const char *path);

/* The words that start the compiler: those of CC, CXX, FC or NVCC, or else its usual name. The first is an
 * absolute path. A failure says that `path` needs it. */
lks_status find_compiler(language which, const char *path, text_list *command);

/* Both lists are empty where there is no nvcc. */
typedef struct {
    text_list include_flags; /* for the host's compilers */
    text_list link_flags;
} cuda_toolkit;

cuda_toolkit find_toolkit(const text_list *nvcc);
void toolkit_free(cuda_toolkit *toolkit);
/* The flag that comes nearest to a card of this capability among those that nvcc knows; a new string. */
char *architecture_flag(const text_list *nvcc, const char *capability);

/* Runs a command with more words, which are parted at spaces, and returns what it prints as a new string. */
char *ask_tool(const text_list *command, const char *words);
/* Adds words that are parted at spaces. */
void add_each(text_list *words, const char *text);

#endif
