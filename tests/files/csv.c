#include "common/random.h"
#include "tests/files/samples.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

static void assert_all_give(const char *const *files, size_t count, lks_shape shape, double *values)
{
    for (size_t i = 0; i < count; i++) {
        array a;
        lks_status status = array_load(write_scratch("A.CSV", files[i]), &a);
        cr_assert(!status.code, "%s\n%s", status.message, files[i]);
        assert_same(&(array){LKS_F64, shape, .data = values}, &a, files[i]);
        array_free(&a);
    }
}

Test(formats_csv, a_table_however_it_was_saved)
{
    double values[] = {1.5, -2, 300, 0.25, 5, 6};
    static const char *const files[] = {
        "1.5,-2,300\n0.25,5,6\n",
        "\uFEFF1.5,-2,300\r\n0.25,5,6",
        "x,y,z\r1.5, -2, 3e2\r.25, +5, 6.\r",
        "Stand positions, 2024\n\neast (m);north (m);up (m)\n1,5;-2;300\n;;\n0,25;5;6\n\n",
        "Survey 7,,\n,,\n\"x, m\",y,z\n\"1,5\",\"-2\",\"300\"\n\"0,25\",5,6\n",
        "sep=;\n1.5;-2;300;\n0.25;5;6;\n",
        "MM\tII\tP2\n1,5\t-2\t300\n0,25\t5\t6\n",
        "# x y z\n  1.5  -2   3.0D+02\n# between\n 0.25\t5 6\n",
        "1,5 -2 300\n0,25 5 6\n",
        "1.5|\u22122|300\xC2\xA0\n0.25|5|6\n\x1A",
        ",,x,y,z\n,,1.5,-2,300\n,,0.25,5,6\n",
        ",x,y,z\n0,1.5,-2,300\n1,0.25,5,6\n",
        ",0,1,2\n0,1.5,-2,300\n1,0.25,5,6\n",
        "\"\",\"x\",\"y\",\"z\"\n\"1\",1.5,-2,300\n\"2\",0.25,5,6\n",
        "Stands\nname;x;y;z\nA 1;1,5;-2;300\n\"B2\";0,25;5;6\n",
        "A1 1.5 -2 300\nB2 0.25 5 6\n",
        "H\xF6he,b,c\n1.5,-2,300\n0.25,5,6\n"};
    assert_all_give(files, COUNT_OF(files), LKS_SHAPE(2, 3), values);
}

Test(formats_csv, one_row_or_one_column_is_a_list)
{
    double values[] = {0, 0.5, 1.05};
    static const char *const files[] = {"0\n0.5\n1.05\n",
                                        "0,0.5,1.05",
                                        "theta\n0\n0,5\n1,05\n",
                                        "0,0\n0,5\n1,05\n",
                                        "angle (deg)\n\"0,0\"\n\"0,5\"\n\"1,05\"\n",
                                        "0;0,5;1,05",
                                        "theta\n\n0\n\n0.5\n\n1.05\n\n\n",
                                        "0\n0.5\n\n# the last\n1.05\n",
                                        "0,\n0.5,\n1.05,\n"};
    assert_all_give(files, COUNT_OF(files), LKS_SHAPE(3), values);
}

Test(formats_csv, two_whole_columns_need_a_sign_that_they_are_two)
{
    double values[] = {1, 5, 2, 7};
    static const char *const files[] = {"x,y\n1,5\n2,7\n", "1, 5\n2, 7\n", "1,5\n2.0,7\n", "1;5\n2;7\n"};
    assert_all_give(files, COUNT_OF(files), LKS_SHAPE(2, 2), values);
    assert_refused(write_scratch("a.csv", "1,5\n2,7\n"),
                   "line 1: '1,5' is one number with a decimal comma, or two");
}

Test(formats_csv, utf16_and_special_values)
{
    const char wide[] = "\xFF\xFE"
                        "1\0\t\0-\0i\0n\0f\0\t\0N\0a\0N\0\r\0\n";
    array a = loaded(write_bytes("a.txt", wide, sizeof wide));
    const double *values = a.data;
    cr_assert(array_scalars(&a) == 3 && values[0] == 1 && values[1] == -INFINITY && isnan(values[2]));
}

Test(formats_csv, nothing_doubtful_is_guessed)
{
    static const char *const cases[][2] = {{"x,y,z\n1,2,3\n4,5\n", "line 3 has 2 values, and line 2 has 3"},
                                           {"1,2,3\r\n\r\n4,,6\r\n", "line 3 has an empty cell"},
                                           {"1,,3\n4,5,6\n", "line 1 has an empty cell"},
                                           {"1,2,3\n,5,6\n", "line 2 has an empty cell"},
                                           {",2,3\n4,5,6\n", "line 2"},
                                           {"1.O,2,3\n4,5,6\n", "line 1: '1.O' is not a number"},
                                           {"NA\n4\n", "line 1: 'NA'"},
                                           {"1\n#N/A\n3\n", "line 2: '#N/A'"},
                                           {"1,2,3\nTotal,2,3\n", "line 2: 'Total'"},
                                           {"x,y,z\n1m,2,3\n", "line 2: '1m'"},
                                           {"theta\nabout 0\n1\n", "line 2: 'about 0'"},
                                           {"theta\n0\n\"\"\n1\n", "line 3 has an empty cell"},
                                           {"theta\n0\n\n2\n3\n", "line 3 is blank"},
                                           {"0,\n1,\n,\n3,\n", "line 3 is blank"},
                                           {"1\n1e999\n", "line 2: '1e999'"},
                                           {"1\t2\n1,234\t5\n", "line 2: the comma in '1,234'"},
                                           {"1.234;2,5\n", "both '1.234' and '2,5'"},
                                           {"1;2\n1.234,5;2\n", "line 2: '1.234,5'"},
                                           {"x,y\n\n", "no numbers"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(write_scratch("a.csv", cases[i][0]), cases[i][1]);
    assert_refused(write_bytes("a.csv", "1\n2\0\n3", 6), "not text");
}

static void round_trips(void)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        static const lks_type types[] = {LKS_F64, LKS_F32, LKS_I32, LKS_U8};
        array a = random_array(types[seed % 4],
                               LKS_SHAPE(2 + random_bits(seed, 0) % 4, 2 + random_bits(seed, 1) % 3), seed),
              same;
        a.shape.rank -= seed % 5 == 0;
        ASSERT_OK(array_save(scratch_path("a.csv"), &a));
        array back = loaded(scratch_path("a.csv"));
        ASSERT_OK(array_convert(&back, a.type, &same));
        cr_assert(shapes_equal(&a.shape, &same.shape));
        for (int64_t i = 0; i < array_scalars(&a); i++)
            cr_assert(array_at(&a, i) == array_at(&same, i) ||
                      (isnan(array_at(&a, i)) && isnan(array_at(&same, i))));
        array_free(&same);
    }
}

Test(formats_csv, what_is_written_reads_back)
{
    round_trips();
}

Test(formats_csv, a_locale_with_decimal_commas_changes_nothing)
{
    write_scratch("commas",
                  "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    shell("localedef -c -i \"$SCRATCH/commas\" \"$SCRATCH/xx\"");
    setenv("LOCPATH", scratch_path("."), 1);
    if (!setlocale(LC_NUMERIC, "xx"))
        cr_skip_test("localedef can't make a locale here");
    cr_assert_str_eq(until_the_end(text_of("%.1f", 1.5)), "1,5");
    ASSERT_OK(array_save(scratch_path("a.csv"), &(array){LKS_F64, LKS_SHAPE(1), .data = &(double){1.5}}));
    cr_assert_str_eq(read_whole(scratch_path("a.csv")), "1.5\n");
    round_trips();
}
