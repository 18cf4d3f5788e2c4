/* The comments in which a plug-in names its sources and flags. No shell sees them. */
#ifndef COMPARE_PROGRAM_PLUGINS_RECIPE_H
#define COMPARE_PROGRAM_PLUGINS_RECIPE_H

#include "common/lists.h"

/* What a plug-in's comments ask for. Sources are absolute, and its own file is first. */
typedef struct {
    text_list sources, objects;
    text_list shared_flags; /* -D, -U and -I, for every compiler */
    text_list own_flags;    /* for the compiler of the plug-in's own file */
    text_list fortran_flags, link_flags;
    bool relocatable; /* -rdc=true */
    char *folder;
} recipe;

/* On failure too, the caller frees it. */
lks_status read_recipe(const char *path, recipe *r);
void recipe_free(recipe *r);
/* Words part at spaces outside quotes, and end with the line or the comment. */
text_list split_words(const char *at);

#endif
