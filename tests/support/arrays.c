#include "tests/support/arrays.h"

#include "compare/files/files.h"
#include "tests/support/support.h"

void save_scratch_array(const char *name, lks_type type, lks_shape shape, const double *values)
{
    array a;
    ASSERT_OK(array_create(&a, type, shape));
    for (int64_t i = 0; i < array_scalars(&a); i++)
        array_write(&a, i, 1, &(double){values ? values[i] : (double)(7 * i % 11)});
    ASSERT_OK(array_save(scratch_path(name), &a));
    array_free(&a);
}

const double *load_scratch_array(const char *name, lks_type type, lks_shape shape)
{
    array a;
    ASSERT_OK(array_load(scratch_path(name), &a));
    cr_assert_str_eq(dtype_of(a.type)->name, dtype_of(type)->name);
    cr_assert(shapes_equal(&a.shape, &shape), "%s is %s", name, shape_as_text(&a.shape).text);
    double *values = until_the_end(zeroed(array_scalars(&a), sizeof *values));
    dtype_load(type, a.data, array_scalars(&a), values);
    array_free(&a);
    return values;
}
