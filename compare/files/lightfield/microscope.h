/* What lf-psf needs before it has a problem: the depths, and from them the size of its kernels. */
#ifndef COMPARE_FILES_LIGHTFIELD_MICROSCOPE_H
#define COMPARE_FILES_LIGHTFIELD_MICROSCOPE_H

#include "compare/files/adapter.h"

/* If there are depths, a copy of them, as doubles, becomes the binding's state. */
lks_status lf_bind_microscope(binding *b);

#endif
