/* Small arrays in the test's folder, for commands to read and write. */
#ifndef TESTS_SUPPORT_ARRAYS_H
#define TESTS_SUPPORT_ARRAYS_H

#include "common/array.h"

/* With NULL for the values, element i is (7 i) mod 11. */
void save_scratch_array(const char *name, lks_type type, lks_shape shape, const double *values);
/* Its values, until the test ends. The type and shape are asserted. */
const double *load_scratch_array(const char *name, lks_type type, lks_shape shape);

#endif
