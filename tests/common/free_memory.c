#include "common/system.h"
#include "tests/support/support.h"

/* A machine with 8192000 bytes free. `put FILE TEXT` writes under /sys/fs/cgroup. */
static size_t free_with(const char *groups, const char *files)
{
    shell_exits(0,
                "set -e; cd $SCRATCH; rm -rf proc sys; mkdir -p proc/self; printf '%s' >proc/self/cgroup\n"
                "printf 'MemFree: 5 kB\\nMemAvailable:  8000 kB\\n' >proc/meminfo\n"
                "put() { f=sys/fs/cgroup/$1; mkdir -p ${f%%/*}; printf \"$2\\n\" >$f; }\n%s",
                groups, files);
    return memory_free_under(scratch_path("."));
}

Test(free_memory, is_the_machines_where_no_limit_is_lower)
{
    cr_assert_eq(memory_free_under(scratch_path(".")), SIZE_MAX);
    cr_assert_eq(free_with("", ""), 8192000);
    cr_assert_eq(free_with("0::/\n", "put memory.max max; put memory.stat 'anon 70'"), 8192000);
    cr_assert_eq(free_with("4:memory:/\n", "put memory/memory.limit_in_bytes 9223372036854771712"), 8192000);
}

Test(free_memory, a_container_has_its_limit_less_what_it_uses)
{
    cr_assert_eq(free_with("0::/\n", "put memory.max 500; put memory.stat 'anon_thp 9\\nanon 70\\nfile 300'"),
                 430);
    cr_assert_eq(free_with("0::/\n", "put memory.max 500; put memory.stat 'anon 501'"), 0);
    cr_assert_eq(free_with("5:cpu:/a\n4:memory:/docker/unseen\n",
                           "put memory/memory.limit_in_bytes 500; put memory/memory.stat 'total_rss 70'"),
                 430);
}

Test(free_memory, a_batch_job_is_held_to_the_tightest_level_above_it)
{
    cr_assert_eq(free_with("0::/slurm/job/task\n",
                           "put slurm/job/task/memory.max max; put slurm/memory.max 900; "
                           "put slurm/job/memory.max 500; put slurm/other/memory.max 1; "
                           "put slurm/job/memory.stat 'anon 70'"),
                 430);
    cr_assert_eq(free_with("4:memory:/slurm/job\n0::/\n", "put memory/slurm/job/memory.limit_in_bytes 500"),
                 500);
}
