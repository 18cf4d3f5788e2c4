#include "tests/files/samples.h"

Test(formats_pnm, comments_and_any_spacing_give_the_same)
{
    uint8_t values[] = {'\n', '#', ' ', 1, 2, 255};
    static const char *const files[] = {
        "P5\n3 2\n255\n\n# \1\2\xFF", "P5 # made by hand\n#\n3# wide\n\t2\r\n255 \n# \1\2\xFF",
        "P5\r\n3 2\r\n255\r\n\n# \1\2\xFF", "P2\n3 2\n255\n10 35 32\n1 2 255\n",
        "P2\r\n# 9 9\r\n3\r\n2\r\n255\r\n010 35 # a row\r\n32 1 2 255"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_reads_as(write_scratch("A.PGM", files[i]), &(array){LKS_U8, LKS_SHAPE(2, 3), .data = values});
}

Test(formats_pnm, wide_samples_are_big_endian_and_not_rescaled)
{
    uint16_t values[] = {0x102, 0x304, 0xFFF};
    const array expected = {LKS_U16, LKS_SHAPE(1, 1, 3), .data = values};
    assert_reads_as(write_scratch("a.ppm", "P6 1 1 4095\n\1\2\3\4\x0F\xFF"), &expected);
    assert_reads_as(write_scratch("a.ppm", "P3 1 1 4095\n258 772 4095"), &expected);
}

Test(formats_pnm, damage_is_named)
{
    assert_refused(write_scratch("a.pgm", "P5 1000000 1000000 255\nabc"), "too short for 1000000x1000000");
    assert_refused(write_scratch("a.pgm", "P5 99999999999999999999 1 255\na"), "header");
    assert_refused(write_scratch("a.pgm", "P5 0 1 255\na"), "header");
    assert_refused(write_scratch("a.pgm", "P2 3 1 9\n1 10 3"), "value 2 of 3");
    assert_refused(write_scratch("a.pgm", "P5 1 1 255\naP5 1 1 255\nb"), "more than one image");
}
