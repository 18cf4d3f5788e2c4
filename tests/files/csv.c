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
        "a,name,b,c,remark\nm,-,m,m,\n1.5,A,-2,300,\n0.25,B,5,6,moved\n",
        "name,x,y,z\n\u0410\u043D\u0442,1.5,-2,300\n\"b, \"\"the 2nd\"\"\",0.25,5,6\n",
        "site,name,\"x\n(m)\",y,z\nNorth,_1,1.5,-2,300\nSouth,\u5929\u7DDA,0.25,5,6\n",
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

static lks_status load_positions(const char *text, array *a)
{
    array_source source;
    TRY(source_open_columns(write_scratch("a.csv", text), "east|x,north|y,up|z", &source));
    return source_load(&source, a);
}

Test(formats_csv, named_columns_are_taken_by_name)
{
    double values[] = {1.5, -2, 300, 0.25, 5, 6};
    static const char *const files[] = {
        "1.5,-2,300\n0.25,5,6\n",
        "a,b,c\n1.5,-2,300\n0.25,5,6\n",
        "x,y,level\n1.5,-2,300\n0.25,5,6\n",
        "Z,Y,X\n300,-2,1.5\n6,5,0.25\n",
        "Survey\nindex;North (m);East (m);Up (m);remark\n1;-2;1,5;300;\n2;5;0,25;6;moved 3 m\n",
        "name,pos_y,pos_x,pos_z,pos_x_error\n,m,m,m,m\n1A,-2,1.5,300,\n17,5,0.25,6,0.1\n",
        "x,y,z,east,north,up\n9,9,9,1.5,-2,300\n9,9,9,0.25,5,6\n",
        "# y [m] x [m] z [m]\n-2 1.5 300\n5 0.25 6\n",
        "y x z\nA -2 1.5 300\nB 5 0.25 6\n",
        "z y x of the stands\n1.5,-2,300\n0.25,5,6\n",
        "Stands by z y x\n1.5 -2 300\n0.25 5 6\n"};
    array a;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        lks_status status = load_positions(files[i], &a);
        cr_assert(!status.code, "%s\n%s", status.message, files[i]);
        assert_same(&(array){LKS_F64, LKS_SHAPE(2, 3), .data = values}, &a, files[i]);
        array_free(&a);
    }
    ASSERT_FAILS(load_positions("y,x,level\n1,2,3\n", &a), LKS_ERROR_ARGUMENT, "none is named up|z");
    ASSERT_FAILS(load_positions("x1,x2,y,z\n1,2,3,4\n", &a), LKS_ERROR_ARGUMENT, "may both be east");
    ASSERT_FAILS(load_positions("y,x,z\n1,2,3\n1,5,2,3\n", &a), LKS_ERROR_ARGUMENT, "line 3 has 4 values");
    ASSERT_FAILS(load_positions("id,y,x,z\nA,,2,3\nB,1,2,3\n", &a), LKS_ERROR_ARGUMENT,
                 "line 2 has an empty cell");
}

Test(formats_csv, special_values)
{
    array a = loaded(write_scratch("a.txt", "1\t-inf\tNaN\r\n"));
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
                                           {"theta\nabout 0\n1\n", "line 2: 'about'"},
                                           {"theta\n0\n\"\"\n1\n", "line 3 has an empty cell"},
                                           {"theta\n0\n\n2\n3\n", "line 3 is blank"},
                                           {"0,\n1,\n,\n3,\n", "line 3 is blank"},
                                           {"1\n1e999\n", "line 2: '1e999'"},
                                           {"1\t2\n1,234\t5\n", "line 2: the comma in '1,234'"},
                                           {"1.234;2,5\n", "both '1.234' and '2,5'"},
                                           {"1;2\n1.234,5;2\n", "line 2: '1.234,5'"},
                                           {"\"Title\n1,2,3\n4,5,6\"\n7,8,9\n", "line 1 opens a quote"},
                                           {"A,1,2\nTotal,1,2\n", "line 2 is a row of 'Total'"},
                                           {"x,y\n1.5 m,2\n3 m,4\n", "line 2"},
                                           {"theta\n\uFF11\n2\n", "line 2"},
                                           {"x,y\n\n", "no numbers"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(write_scratch("a.csv", cases[i][0]), cases[i][1]);
    assert_refused(write_bytes("a.csv", "\x31\0\n", 4), "UTF-16 with no byte-order mark");
    assert_refused(write_bytes("a.csv", "\xFF\xFE\x31\0\n", 5), "starts as UTF-16");
}

Test(formats_csv, excels_unicode_text_in_either_byte_order)
{
    uint16_t text[] = u"\uFEFF\u0448\u0438\u0440\u043E\u0442\u0430\tb\r\n1.5\t\u22122\r\n3\t4\r\n";
    for (int order = 0; order < 2; order++) {
        array a;
        ASSERT_OK(array_load(write_bytes("a.txt", text, sizeof text - sizeof *text), &a));
        assert_same(&(array){LKS_F64, LKS_SHAPE(2, 2), .data = (double[]){1.5, -2, 3, 4}}, &a, "UTF-16");
        array_free(&a);
        for (size_t i = 0; i < COUNT_OF(text); i++)
            text[i] = __builtin_bswap16(text[i]);
    }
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
        remove(scratch_path("a.csv"));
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
