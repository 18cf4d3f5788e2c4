/* A Fortran subroutine, unchanged, as the reference of a port to C.
 *
 * lockstep-sources: existing/heat.f90
 */
#include <lockstep.h>

/* Fortran adds an underscore to the name, and takes every argument by its address. */
void heat_step_(const int *nx, const int *ny, const double *old, double *next);

/* Fortran's first index is the contiguous one, so old(nx, ny) has the shape (ny, nx). */
static void describe(lks_problem *p)
{
    lks_input(p, "old", LKS_F64, LKS_SHAPE(lks_int(p, "ny"), lks_int(p, "nx")));
    lks_output(p, "new", LKS_F64, LKS_SHAPE(lks_int(p, "ny"), lks_int(p, "nx")));
}

static int reference(lks_problem *p)
{
    int nx = (int)lks_int(p, "nx"), ny = (int)lks_int(p, "ny");
    heat_step_(&nx, &ny, lks_data(p, "old"), lks_data(p, "new"));
    return 0;
}

static int port(lks_problem *p)
{
    const double *u = lks_data(p, "old");
    double *next = lks_data(p, "new");
    int64_t nx = lks_int(p, "nx"), ny = lks_int(p, "ny");
    for (int64_t y = 0, i = 0; y < ny; y++)
        for (int64_t x = 0; x < nx; x++, i++) {
            int on_edge = x == 0 || y == 0 || x == nx - 1 || y == ny - 1;
            next[i] = on_edge ? u[i] : 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx]);
        }
    return 0;
}

LKS_PLUGIN(registry)
{
    lks_case *c = lks_add_case(registry, "heat", describe, reference);
    lks_add_size(c, "nx", 1, 512);
    lks_add_size(c, "ny", 1, 512);
    lks_add_variant(c, "c", LKS_HOST, port);
}
