/* Users' code as it is, and the toolkits that they have. */
#include "compare/program/plugins/tools.h"
#include "tests/support/plugins.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A toolkit of this release that knows sm_75 to sm_90 and, like Debian's, has no top folder. */
static const char *write_nvcc(const char *release)
{
    const char *path = write_scratch(
        "nvcc", until_the_end(text_of(
                    "#!/bin/sh\ncase $1 in --version) echo 'Cuda compilation tools, release %s, V0';;\n"
                    "--list-gpu-arch) printf 'compute_%%s\\n' 75 80 90 86;; esac\n",
                    release)));
    cr_assert_eq(chmod(path, 0700), 0);
    return path;
}

Test(toolchains, a_plugin_is_compiled_for_the_nearest_card_that_nvcc_knows)
{
    static const char *const flags[][2] = {{"8.6", "-arch=sm_86"},
                                           {"8.9", "-arch=compute_86"},
                                           {"12.0", "-arch=compute_90"},
                                           {"7.0", "-arch=sm_75"},
                                           {"", "-arch=sm_80"}};
    text_list nvcc = {0};
    texts_add(&nvcc, write_nvcc("12.0"));
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        cr_assert_str_eq(until_the_end(architecture_flag(&nvcc, flags[i][0])), flags[i][1]);
    texts_free(&nvcc);
}

static const char *make_settings(const char *release, const char *cards)
{
    return shell_exits(0,
                       "env -i PATH=\"$PATH\" make -s -f mk/cuda.mk NVCC=%s CUDA_ARCHS='%s' "
                       "--eval 'show: ; @echo $(GENCODE) $(CUDA_INCLUDES) $(CUDA_OFF)' show",
                       write_nvcc(release), cards);
}

Test(toolchains, make_compiles_for_the_nearest_cards_that_nvcc_knows)
{
    const char *settings = make_settings("12.0", "70 8.6 120");
    assert_has(
        settings,
        "-gencode arch=compute_86,code=[sm_86,compute_86] -gencode arch=compute_90,code=[compute_90] ");
    assert_has(settings, "code for sm_70 (CUDA 12.0 starts at sm_75)");
    assert_lacks(settings, "-isystem");
    assert_has(make_settings("12.0", "70"), "code=sm_75 -gencode arch=compute_80,code=[sm_80,sm_90,");
}

Test(toolchains, make_turns_off_a_toolkit_that_is_too_old)
{
    const char *settings = make_settings("11.8", "80");
    assert_has(settings, "is from CUDA 11.8, and they need 12.0 or later");
    assert_lacks(settings, "-gencode");
}

Test(toolchains, a_fortran_reference)
{
    need_command("gfortran");
    assert_has(shell_exits(0, "lockstep check examples/fortran.c nx=1,3,40 ny=2,17"), "pass    heat/c");
}

Test(toolchains, fortran_follows_its_modules_included_files_and_flags)
{
    need_command("gfortran");
    write_scratch("m.f90", "module m\ninclude 'k.inc'\nend module\n");
    write_scratch("old.f", "      INTEGER*4 FUNCTION F()\n      USE M\n      CHARACTER*4 S\n      WRITE (S, "
                           "'(I4)') K * KIND(1.0) / 8\n"
                           "      READ (S, *) F\n      END\n");
    write_plugin("p.c",
                 "// lockstep-sources: m.f90 old.f\n// lockstep-fortran-flags: -fdefault-real-8\nint "
                 "f_(void);\n#define FACTOR f_()",
                 USUAL);
#define WITH_K(k) IN_SCRATCH "echo 'integer, parameter :: k = " k "' >k.inc; lockstep check p.c n=4"
    shell_exits(0, WITH_K("2") " && gfortran -fsyntax-only m.f90");
    assert_has(shell_exits(2, WITH_K("3")), "m.mod is left from another build");
    shell_exits(1, "rm $SCRATCH/m.mod; " WITH_K("3"));
}

Test(toolchains, device_code_is_linked_across_files)
{
    need_command("nvcc");
    assert_has(shell_exits(0, "lockstep list examples/separate.cu"), "variant   cuda");
}

Test(toolchains, cublas_is_loaded_only_for_a_plugin_that_calls_it)
{
    need_command("nvcc");
    if (shell("nm -u \"$(dirname \"$(command -v lockstep)\")/lib/liblockstep-cuda.so\" | grep cublas").status)
        cr_skip_test("this build has no CUDA");
    write_plugin("plain.c", "#include <stdlib.h>",
                 USUAL "if (system(\"grep -q cublas /proc/$PPID/maps\") == 0) abort();");
    shell_exits(0, IN_SCRATCH "CUDA_VISIBLE_DEVICES= lockstep check plain.c n=3");
    write_plugin("unlinked.c", "#include <stdio.h>\nconst char *cublasGetStatusName(int);",
                 USUAL "puts(cublasGetStatusName(0));");
    assert_has(shell_exits(0, IN_SCRATCH "cc -shared -fPIC -I\"$ROOT/include\" unlinked.c -o unlinked.so && "
                                         "lockstep check unlinked.so n=3"),
               "CUBLAS_STATUS_SUCCESS");
}

Test(toolchains, an_openmp_target_that_ran_on_the_host_says_so)
{
    const char *output =
        shell_exits(0, "OMP_TARGET_OFFLOAD=disabled lockstep check examples/offload.c -o $SCRATCH/r.jsonl");
    assert_has(output, "an OpenMP target region of smoothstep/target ran on the host");
    assert_lacks(output, "smoothstep/reference ran");
    assert_has(read_whole(scratch_path("r.jsonl")),
               "smoothstep/target ran an OpenMP target region on the host");
}

/* The worker has machine code for this card, and the plug-in has only PTX. */
Test(gpu_toolchains, code_that_the_driver_cannot_load_is_skipped)
{
    need_gpu();
    const char *output = shell_exits(
        3, IN_SCRATCH "{ echo '// lockstep-flags: -arch=compute_75'; cat $ROOT/examples/axpy.cu; } >p.cu;"
                      "CUDA_DISABLE_PTX_JIT=1 CUDA_CACHE_DISABLE=1 lockstep check p.cu n=100");
    assert_has(output, "PTX JIT compilation was disabled");
    assert_has(output, "0 failed, 1 skipped");
}

Test(gpu_toolchains, code_for_another_card_is_skipped_however_the_port_meets_that)
{
    need_gpu();
    if (strstr(shell("nvidia-smi --query-gpu=compute_cap --format=csv").output, "7.5"))
        cr_skip_test("the plug-in is built for this card");
    const char *output = shell_exits(3, "lockstep check tests/faults/other_card.cu --require-gpu");
    assert_has(output, "no kernel image is available");
    assert_has(output, "0 failed, 3 skipped");
    assert_has(output, "never ran");
    assert_has(shell_exits(3, "lockstep stream tests/faults/other_card.cu copy/exits"), "no kernel image");
}
