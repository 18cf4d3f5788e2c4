#include "compare/cases/cases.h"

#include "accel/peers/npp.h"
#include "common/resize/alpha.h"
#include "reference/resize/oracle.h"

#include <lockstep/resize.h>
#include <math.h>

static lks_resize_options options_of(const lks_problem *p)
{
    return (lks_resize_options){.size = sizeof(lks_resize_options),
                                .src_width = lks_int(p, "src_width"),
                                .src_height = lks_int(p, "src_height"),
                                .width = lks_int(p, "width"),
                                .height = lks_int(p, "height"),
                                .channels = (int32_t)lks_int(p, "channels"),
                                .type = lks_type_of(p, "type"),
                                .method = (lks_resize_method)lks_int(p, "method"),
                                .batch = lks_int(p, "batch"),
                                .alpha = (lks_resize_alpha)lks_int(p, "alpha")};
}

static int64_t element_size(lks_type type)
{
    return type == LKS_U8 ? 1 : type == LKS_U16 ? 2 : 4;
}

static int64_t pitch_of(const lks_problem *p, const char *buffer)
{
    return lks_pitch(p, buffer) * element_size(lks_type_of(p, "type"));
}

static lks_buffer *add_images(lks_problem *p,
                              lks_buffer *add(lks_problem *, const char *, lks_type, lks_shape),
                              const char *name, int64_t height, int64_t width)
{
    lks_resize_options o = options_of(p);
    int given = lks_given(p, "src");
    bool stack = given ? given > 3 : o.batch > 1;
    lks_buffer *b = add(p, name, o.type,
                        stack                          ? LKS_SHAPE(o.batch, height, width, o.channels)
                        : o.channels > 1 || given == 3 ? LKS_SHAPE(height, width, o.channels)
                                                       : LKS_SHAPE(height, width));
    lks_allow_pitch(b, stack);
    if (!stack && o.batch > 1)
        lks_skip(p, "src is one image, so batch must be 1");
    return b;
}

static void describe(lks_problem *p)
{
    lks_resize_options o = options_of(p);
    add_images(p, lks_input, "src", o.src_height, o.src_width);
    lks_buffer *dst = add_images(p, lks_output, "dst", o.height, o.width);
    lks_allow_split(p, "batch", 1);
    if ((o.type != LKS_F32 || o.method == LKS_RESIZE_NEAREST) && !resize_premultiplies(&o))
        lks_set_tolerance(dst, resize_error_bound(&o, UINT16_MAX), 0);
    /* Shrinking reads only the source pixels under its taps. */
    double taps = o.method == LKS_RESIZE_NEAREST    ? 1
                  : o.method == LKS_RESIZE_BILINEAR ? 2
                  : o.method == LKS_RESIZE_CUBIC    ? 4
                                                    : INFINITY;
    double read = fmin((double)o.src_width, taps * (double)o.width) *
                  fmin((double)o.src_height, taps * (double)o.height);
    lks_set_work(p, 0,
                 (read + (double)o.width * (double)o.height) * (double)o.batch * o.channels *
                     (double)element_size(o.type));
}

static int oracle(lks_problem *p, const char *output, int64_t count, const int64_t *index, double *value)
{
    (void)output;
    lks_resize_options o = options_of(p);
    const void *src = lks_data(p, "src");
#pragma omp parallel for if (count > 4096)
    for (int64_t i = 0; i < count; i++) {
        int64_t pixel = index[i] / o.channels;
        value[i] = resize_oracle(&o, src, pixel / o.width, pixel % o.width, (int)(index[i] % o.channels));
    }
    return 0;
}

/* For f32 and for premultiplied alpha, whose bounds depend on the data. */
static int error_model(lks_problem *p, const char *output, double *bound)
{
    (void)output;
    lks_resize_options o = options_of(p);
    resize_error_bounds(&o, lks_data(p, "src"), bound);
    return 0;
}

static int cpu_setup(lks_problem *p)
{
    lks_resize_options o = options_of(p);
    lks_resize_cpu *plan = NULL;
    int status = lks_forward(p, lks_resize_cpu_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cpu_run(lks_problem *p)
{
    return lks_forward(p, lks_resize_cpu_run(lks_state(p), lks_data(p, "src"), pitch_of(p, "src"),
                                             lks_data(p, "dst"), pitch_of(p, "dst")));
}

static int cpu_teardown(lks_problem *p)
{
    lks_resize_cpu_destroy(lks_state(p));
    return 0;
}

static int cuda_setup(lks_problem *p)
{
    lks_resize_options o = options_of(p);
    lks_resize_cuda *plan = NULL;
    o.kernel = *(const lks_resize_kernel *)lks_user(p);
    int status = lks_forward(p, lks_resize_cuda_create(&o, &plan));
    lks_set_state(p, plan);
    return status;
}

static int cuda_run(lks_problem *p)
{
    return lks_forward(p, lks_resize_cuda_run(lks_state(p), lks_data(p, "src"), pitch_of(p, "src"),
                                              lks_data(p, "dst"), pitch_of(p, "dst"), lks_stream(p)));
}

static int cuda_teardown(lks_problem *p)
{
    lks_resize_cuda_destroy(lks_state(p));
    return 0;
}

/* NPP samples near the corner of each output pixel, where the definition takes its centre, and its cubic is
 * Lagrange's. Up to a fourfold shrink that is within 1.5 source pixels, which smooth inputs forgive. */
static int npp_run(lks_problem *p)
{
    lks_resize_options o = options_of(p);
    if (o.src_width > 4 * o.width || o.src_height > 4 * o.height)
        return lks_skip(p, "beyond a fourfold shrink, NPP samples too far from the definition to be judged");
    return lks_forward(p, npp_resize(&o, lks_data(p, "src"), pitch_of(p, "src"), lks_data(p, "dst"),
                                     pitch_of(p, "dst"), lks_stream(p)));
}

static void add_variants(lks_case *c)
{
    static lks_resize_kernel naive = LKS_RESIZE_KERNEL_NAIVE, best = LKS_RESIZE_KERNEL_BEST;
    lks_set_setup(lks_reference(c), cpu_setup, cpu_teardown);

    lks_variant *v = lks_add_variant(c, "naive", LKS_CUDA, cuda_run);
    lks_set_setup(v, cuda_setup, cuda_teardown);
    lks_set_user(v, &naive);

    v = lks_add_variant(c, "tuned", LKS_CUDA, cuda_run);
    lks_set_setup(v, cuda_setup, cuda_teardown);
    lks_set_user(v, &best);
    lks_add_flags(v, LKS_PREFERRED);

    v = lks_add_variant(c, "npp", LKS_CUDA, npp_run);
    lks_add_flags(v, LKS_PEER);
    lks_set_model(v, "NPP's sampling", 0.06);
    lks_accept(v, "method", "bilinear,nearest,cubic");
    lks_accept(v, "batch", "1");
    lks_accept(v, "alpha", "independent");
    lks_accept(v, "channels", "1,3,4");
    lks_accept(v, "height",
               "1..524280"); /* 65535 blocks of 8 rows; beyond that it reports success and writes nothing */
    lks_accept(v, "src_width", "2..1000000000");
    lks_accept(v, "src_height", "2..1000000000");
}

BUILT_IN(registry)
{
    lks_case *c = lks_add_case(registry, "resize", describe, cpu_run);
    static const char *const sizes[] = {"width", "height", "src_width", "src_height"};
    for (int i = 0; i < 4; i++) {
        lks_add_size(c, sizes[i], 1, 2048);
        lks_set_default(c, sizes[i], i < 2 ? 1024 : 512);
    }
    lks_add_choice(c, "method", "bilinear,nearest,cubic,area"); /* in the order of lks_resize_method */
    lks_add_int(c, "channels", 1, 4);
    lks_add_choice(c, "type", "u8,u16,f32");
    lks_add_int(c, "batch", 1,
                INT32_MAX); /* no size, so that only variants which accept it are given stacks */
    lks_add_choice(c, "alpha", "independent,premultiply"); /* in the order of lks_resize_alpha */
    lks_promise_alignment(c, 1);
    lks_set_oracle(c, oracle);
    lks_set_error_model(c, error_model);

    /* Sizes at which public GPU resizers have broken, and one with more rows of blocks than a grid holds. */
    lks_add_check(c, "src_width=src_height=500 width=height=480 method=bilinear,nearest,cubic,area");
    lks_add_check(c, "src_width=src_height=480 width=height=500 method=bilinear,nearest,cubic,area");
    lks_add_check(
        c,
        "src_width=1280 src_height=960 width=300 height=225 channels=3 method=bilinear,nearest,cubic,area");
    lks_add_check(
        c, "src_width=800 src_height=534 width=height=224 channels=3 method=bilinear,nearest,cubic,area");
    lks_add_check(c, "src_width=src_height=10 width=1920 height=10 method=bilinear,nearest,cubic,area");
    lks_add_check(c, "src_width=2 src_height=9 width=1 height=4200000 method=bilinear,area");
    lks_add_check(c, "src_width=3 src_height=2 width=2 height=3 batch=70001");
    lks_add_sweep(c, "width=height=64..8192 method=bilinear,cubic");
    add_variants(c);
}
