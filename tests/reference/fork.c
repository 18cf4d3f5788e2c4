/* The CPU library in a forked child. */
#include "tests/support/tomography.h"

#include "reference/fft/plan.h"

#include <lockstep/gemm.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 260, PIXELS = SIDE * SIDE };

typedef struct {
    float slice[PIXELS], product[PIXELS];
} outputs;

/* Large enough for threads in Lockstep's own loops, in FFTW and in OpenBLAS. */
static bool compute(const float *in, outputs *out)
{
    lks_ct_options dfi = ct_options(LKS_CT_DFI, 1, SIDE, 40, SIDE);
    lks_gemm_options gemm = {sizeof gemm, SIDE, SIDE, SIDE, .alpha = 1, .type = LKS_F32};
    lks_ct_cpu *ct_plan = NULL;
    lks_gemm_cpu *gemm_plan = NULL;
    bool done = !lks_ct_cpu_create(&dfi, &ct_plan).code &&
                !lks_ct_cpu_run(ct_plan, in, NULL, out->slice).code &&
                !lks_gemm_cpu_create(&gemm, &gemm_plan).code &&
                !lks_gemm_cpu_run(gemm_plan, in, 0, in, 0, NULL, 0, out->product, 0).code;
    lks_ct_cpu_destroy(ct_plan);
    lks_gemm_cpu_destroy(gemm_plan);
    return done;
}

static const float *input;
static outputs first, again;

static bool repeats_on_two_threads(void)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    memset(&again, 0, sizeof again);
    bool same = compute(input, &again);
    for (int i = 0; i < PIXELS; i++)
        same = same && first.slice[i] == again.slice[i] && first.product[i] == again.product[i];
    return same && threads == 2;
}

static bool holds_in_a_child(bool (*claim)(void))
{
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!claim());
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

Test(fork, both_processes_go_on_with_all_their_threads)
{
    omp_set_num_threads(2);
    input = ct_random(PIXELS, 1);
    cr_assert(compute(input, &first));
    cr_assert(holds_in_a_child(repeats_on_two_threads));
    cr_assert(repeats_on_two_threads());
}

static bool can_plan(void)
{
    fft_plan *plan = NULL;
    bool made =
        !fft_plan_create((fft_shape){.kind = FFT_FORWARD, .type = LKS_F32, .rank = 1, .n = {210}}, 1, &plan)
             .code;
    fft_plan_destroy(plan);
    return made;
}

static atomic_int plans;
static atomic_bool enough;

static void *keep_planning(void *unused)
{
    while (!enough && can_plan()) {
        plans++;
        usleep(1);
    }
    return unused;
}

Test(fork, may_come_while_another_thread_plans)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer's own allocator can stay locked in such a child");
#endif
    pthread_t planner;
    cr_assert(pthread_create(&planner, NULL, keep_planning, NULL) == 0);
    for (int i = 0; i < 20 || !plans; i++)
        cr_assert(holds_in_a_child(can_plan));
    enough = true;
    pthread_join(planner, NULL);
}
