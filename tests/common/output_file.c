#include "common/output_file.h"

#include "common/paths.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static lks_status save(const char *path, const char *text)
{
    output_file file;
    TRY(output_open(&file, path));
    fputs(text, file.stream);
    return output_close(&file, success());
}

static const char *listing(void)
{
    return shell_exits(0, "cd $SCRATCH && ls -AF | tr '\\n' ' '");
}

Test(output_file, links_are_written_through)
{
    shell_exits(0, "cd $SCRATCH && mkdir d && echo 'a longer text' >a && ln a hard && ln -s ../a d/soft && "
                   "ln -s d/second first && ln -s ../new d/second && ln -s loop loop");
    ASSERT_OK(save(scratch_path("d/soft"), "by both"));
    cr_assert_str_eq(read_whole(scratch_path("hard")), "by both");
    ASSERT_OK(save(scratch_path("first"), "made"));
    cr_assert_str_eq(read_whole(scratch_path("new")), "made");
    ASSERT_FAILS(save(scratch_path("loop"), ""), LKS_ERROR_ARGUMENT, "symbolic links");
    cr_assert_str_eq(listing(), "a d/ first@ hard loop@ new ");
}

Test(output_file, a_stream_of_the_callers_is_added_to)
{
    int appending = open(write_scratch("log", "earlier "), O_WRONLY | O_APPEND);
    output_file file;
    ASSERT_OK(output_open(&file, until_the_end(text_of("/dev/fd/%d", appending))));
    fputs("xy", file.stream);
    rewind(file.stream);
    fputs("a", file.stream);
    ASSERT_OK(output_publish(&file));
    fputs("z", file.stream);
    ASSERT_OK(output_close(&file, success()));
    cr_assert_str_eq(read_whole(scratch_path("log")), "earlier ayz");
    close(appending);
}

Test(output_file, an_input_is_refused_by_any_name)
{
    note_input(write_scratch("in", "kept"));
    shell_exits(0, "cd $SCRATCH && ln in hard && ln -s in soft && ln -s . here");
    static const char *const names[] = {"in", "hard", "soft", "here/./in"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ASSERT_FAILS(save(scratch_path(names[i]), "lost"), LKS_ERROR_ARGUMENT, "would be overwritten");
    cr_assert_str_eq(read_whole(scratch_path("in")), "kept");
    cr_assert(same_file(scratch_path("absent"), scratch_path("here/absent")));
    cr_assert(!same_file(scratch_path("absent"), scratch_path("other")) &&
              !same_file("/dev/null", "/dev/null"));
}

Test(output_file, a_file_has_one_writer_before_and_after_it_is_published)
{
    output_file first;
    ASSERT_OK(output_open(&first, scratch_path("r")));
    fputs("first", first.stream);
    for (int published = 0; published < 2; published++) {
        ASSERT_FAILS(save(scratch_path("./r"), "second"), LKS_ERROR_ARGUMENT, "already being written");
        ASSERT_OK(output_publish(&first));
    }
    ASSERT_OK(output_close(&first, success()));
    cr_assert_str_eq(read_whole(scratch_path("r")), "first");
    ASSERT_OK(save(scratch_path("r"), "third"));
}

Test(output_file, what_a_killed_writer_left_is_removed_by_the_next)
{
    const char *path = write_scratch("r", "earlier");
    if (!fork()) {
        output_file file;
        _exit(output_open(&file, path).code || fputs("a long part", file.stream) < 0 || fflush(file.stream));
    }
    wait(NULL);
    assert_has(listing(), ".lockstep-");
    cr_assert_str_eq(read_whole(path), "earlier");
    ASSERT_OK(save(path, "next"));
    cr_assert_str_eq(read_whole(path), "next");
    cr_assert_str_eq(listing(), "r ");
}

Test(output_file, a_failed_write_names_its_own_cause_however_long_ago)
{
    static const char block[1 << 16];
    output_file file;
    ASSERT_OK(output_open(&file, "/dev/full"));
    fwrite(block, 1, sizeof block, file.stream);
    cr_assert_neq(access(scratch_path("absent"), F_OK), 0);
    ASSERT_FAILS(output_close(&file, success()), LKS_ERROR_UNAVAILABLE, "No space left");
}
