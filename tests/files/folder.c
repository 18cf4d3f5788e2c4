#include "tests/files/samples.h"

#include <stdlib.h>

/* Frame i of the stack that is returned goes to names[i]. */
static array save_frames(const char *const *names, int count)
{
    array stack = random_array(LKS_U8, LKS_SHAPE(count, 2, 5), 1);
    for (int i = 0; i < count; i++)
        ASSERT_OK(array_save(scratch_path(names[i]),
                             &(array){LKS_U8, LKS_SHAPE(2, 5), .data = (char *)stack.data + i * 10}));
    return stack;
}

static const char *remark_on(const char *path)
{
    array_source source;
    ASSERT_OK(source_open(path, &source));
    const char *remark = until_the_end(source.remark(&source));
    source.close(&source);
    return remark;
}

Test(formats_folder, files_come_in_natural_order_without_what_lies_among_them)
{
    static const char *const names[] = {"a[1]/t0.pgm",   "a[1]/t2.PGM",  "a[1]/t09.pgm",
                                        "a[1]/T010.npy", "a[1]/t11.pgm", "a[1]/t100.pgm"};
    shell_exits(
        0, "cd \"$SCRATCH\" && mkdir -p 'a[1]/more.pgm' && cd 'a[1]' && touch ._t0.pgm Thumbs.db log.txt");
    array stack = save_frames(names, COUNT_OF(names));
    assert_reads_as(scratch_path("a[1]"), &stack);
    assert_reads_as(scratch_path("a[1]/"), &stack);
    assert_reads_as(scratch_path("a*/*"), &stack);
    assert_has(remark_on(scratch_path("a[1]")), "left out: 2 files");
    stack.shape.extent[0] = 1;
    assert_reads_as(scratch_path("a*/t?.pgm"), &stack);
    stack.shape = LKS_SHAPE(2, 5);
    assert_reads_as(scratch_path("a[1]/t0.pgm"), &stack);
}

Test(formats_folder, a_break_in_the_numbers_is_pointed_out)
{
    static const char *const names[] = {"dark.pgm", "t8.pgm", "t10.pgm", "t12.pgm", "t16.pgm"};
    save_frames(names, COUNT_OF(names));
    assert_has(remark_on(scratch_path(".")), "between dark.pgm and t8.pgm");
    assert_has(remark_on(scratch_path("t*")), "between t12.pgm and t16.pgm");
    assert_lacks(remark_on(scratch_path("t*[802].pgm")), "between");
}

Test(formats_folder, the_file_at_fault_is_named)
{
    static const char *const names[] = {"t1.pgm", "t2.pgm"};
    array a;
    assert_refused(scratch_path("."), "a folder with no files");
    assert_refused(scratch_path("*.tif"), "no file matches");
    save_frames(names, COUNT_OF(names));
    write_scratch("t3.pgm", "P2 1 1 255 7\n");
    ASSERT_FAILS(array_load(scratch_path("."), &a), LKS_ERROR_ARGUMENT, "t3.pgm is 1x1 u8, but");
    write_scratch("t3.pgm", "");
    ASSERT_FAILS(array_load(scratch_path("."), &a), LKS_ERROR_ARGUMENT, "t3.pgm: the file is empty");
}
