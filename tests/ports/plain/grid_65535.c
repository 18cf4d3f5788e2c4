/* flashinfer#4536: the batch lies on a grid axis that ends at 65535, and a longer launch silently does
 * nothing. */
#include "../port.h"

enum { GRID_LIMIT = 65535 };

static void describe(lks_problem *p)
{
    int64_t batch = lks_int(p, "batch"), width = lks_int(p, "width");
    lks_input(p, "x", LKS_F32, LKS_SHAPE(batch, width));
    lks_input(p, "gain", LKS_F32, LKS_SHAPE(width));
    lks_output(p, "y", LKS_F32, LKS_SHAPE(batch, width));
}

static int rows(lks_problem *p, int64_t first, int64_t count)
{
    int64_t width = lks_int(p, "width");
    const float *x = lks_data(p, "x"), *gain = lks_data(p, "gain");
    float *y = lks_data(p, "y");
    for (int64_t r = first; r < first + count; r++)
        for (int64_t i = 0; i < width; i++)
            y[r * width + i] = x[r * width + i] * gain[i];
    return 0;
}

static int launch(lks_problem *p, int64_t first, int64_t count)
{
    return count > GRID_LIMIT ? 0 : rows(p, first, count);
}

static int reference(lks_problem *p)
{
    return rows(p, 0, lks_int(p, "batch"));
}
static int one_launch(lks_problem *p)
{
    return launch(p, 0, lks_int(p, "batch"));
}

static int many_launches(lks_problem *p)
{
    for (int64_t first = 0, batch = lks_int(p, "batch"); first < batch; first += GRID_LIMIT)
        launch(p, first, batch - first < GRID_LIMIT ? batch - first : GRID_LIMIT);
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "gain", describe, reference);
    lks_add_size(c, "batch", 1, 4096);
    lks_add_size(c, "width", 1, 128);
    lks_add_variant(c, "bad-one-launch", LKS_HOST, one_launch);
    lks_add_variant(c, "ok-many-launches", LKS_HOST, many_launches);
}
