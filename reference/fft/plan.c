#include "reference/fft/plan.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

/* An FFTW plan crashes on arrays less aligned than it was planned for, so there is one for each case. */
struct fft_plan {
    fft_kind kind;
    bool single;
    void *aligned, *unaligned;
};

/* fftw_make_planner_thread_safe does nothing in FFTW's OpenMP build. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static void lock_planner(void)
{
    pthread_mutex_lock(&planner);
}

static void unlock_planner(void)
{
    pthread_mutex_unlock(&planner);
}

/* A fork waits for a thread that is planning, or the child would inherit a lock that nobody releases. */
__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(lock_planner, unlock_planner, unlock_planner);
}

/* FFTW_ESTIMATE looks only at the arrays' addresses. */
static alignas(64) char stand_in[2][64];

static void *plan_f32(const fft_shape *s, const fftw_iodim64 *axes, const fftw_iodim64 *batch, unsigned flags)
{
    void *in = stand_in[0], *out = stand_in[!s->in_place];
    if (s->kind == FFT_REAL_FORWARD)
        return fftwf_plan_guru64_dft_r2c(s->rank, axes, 1, batch, in, out, flags);
    if (s->kind == FFT_REAL_INVERSE)
        return fftwf_plan_guru64_dft_c2r(s->rank, axes, 1, batch, in, out, flags);
    int sign = s->kind == FFT_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    return fftwf_plan_guru64_dft(s->rank, axes, 1, batch, in, out, sign, flags);
}

static void *plan_f64(const fft_shape *s, const fftw_iodim64 *axes, const fftw_iodim64 *batch, unsigned flags)
{
    void *in = stand_in[0], *out = stand_in[!s->in_place];
    if (s->kind == FFT_REAL_FORWARD)
        return fftw_plan_guru64_dft_r2c(s->rank, axes, 1, batch, in, out, flags);
    if (s->kind == FFT_REAL_INVERSE)
        return fftw_plan_guru64_dft_c2r(s->rank, axes, 1, batch, in, out, flags);
    int sign = s->kind == FFT_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    return fftw_plan_guru64_dft(s->rank, axes, 1, batch, in, out, sign, flags);
}

static void *plan_locked(const fft_shape *shape, int threads, unsigned flags)
{
    fft_side in = fft_side_of(shape, false), out = fft_side_of(shape, true);
    fftw_iodim64 axes[3], batch = {GREATER(shape->batch, 1), in.distance, out.distance};
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        axes[axis] = (fftw_iodim64){shape->n[axis], in.stride, out.stride};
        in.stride *= in.extent[axis];
        out.stride *= out.extent[axis];
    }
    bool single = shape->type == LKS_F32;
    void (*set_threads)(int) = single ? fftwf_plan_with_nthreads : fftw_plan_with_nthreads;
    void *plan = NULL;
    lock_planner();
    if (single ? fftwf_init_threads() : fftw_init_threads()) {
        /* The count is global, and the caller's own plans depend on it too. */
        int before = single ? fftwf_planner_nthreads() : fftw_planner_nthreads();
        set_threads(threads);
        plan = (single ? plan_f32 : plan_f64)(shape, axes, &batch, flags);
        set_threads(before);
    }
    unlock_planner();
    return plan;
}

lks_status fft_plan_create(fft_shape shape, int threads, fft_plan **plan)
{
    *plan = NULL;
    fft_plan *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory("an FFT plan");
    made->kind = shape.kind;
    made->single = shape.type == LKS_F32;
    made->aligned = plan_locked(&shape, threads, FFTW_ESTIMATE);
    made->unaligned = plan_locked(&shape, threads, FFTW_ESTIMATE | FFTW_UNALIGNED);
    if (!made->aligned || !made->unaligned) {
        fft_plan_destroy(made);
        return failure(LKS_ERROR_FAILED, "FFTW could not plan a transform of rank %d", shape.rank);
    }
    *plan = made;
    return success();
}

void fft_plan_run(const fft_plan *plan, void *in, void *out)
{
    void *chosen = fftw_alignment_of(in) || fftw_alignment_of(out) ? plan->unaligned : plan->aligned;
    if (plan->kind == FFT_REAL_FORWARD)
        plan->single ? fftwf_execute_dft_r2c(chosen, in, out) : fftw_execute_dft_r2c(chosen, in, out);
    else if (plan->kind == FFT_REAL_INVERSE)
        plan->single ? fftwf_execute_dft_c2r(chosen, in, out) : fftw_execute_dft_c2r(chosen, in, out);
    else
        plan->single ? fftwf_execute_dft(chosen, in, out) : fftw_execute_dft(chosen, in, out);
}

void fft_plan_destroy(fft_plan *plan)
{
    if (!plan)
        return;
    lock_planner();
    if (plan->single) {
        fftwf_destroy_plan(plan->aligned);
        fftwf_destroy_plan(plan->unaligned);
    } else {
        fftw_destroy_plan(plan->aligned);
        fftw_destroy_plan(plan->unaligned);
    }
    unlock_planner();
    free(plan);
}
