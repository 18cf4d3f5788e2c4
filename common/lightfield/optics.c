#include "common/lightfield/optics.h"

#include "common/options.h"

#include <inttypes.h>
#include <stdlib.h>

/* More nodes than this means a field of thousands of rings, and a second's work to find them. */
enum { MOST_NODES = 1 << 13 };

/* A kernel ends where the deepest point's light has fallen to this share of its peak, as in the field's
 * tools. */
static const double edge_share = 0.04;

static lks_status check_microscope(const lks_lightfield_optics *o)
{
    const struct {
        const char *name;
        double value;
    } positive[] = {{"magnification", o->magnification}, {"aperture", o->aperture},     {"pitch", o->pitch},
                    {"focal_length", o->focal_length},   {"wavelength", o->wavelength}, {"index", o->index}};
    for (size_t i = 0; i < COUNT_OF(positive); i++)
        if (!(positive[i].value > 0 && isfinite(positive[i].value)))
            return bad_input("%s is %g; it must be positive", positive[i].name, positive[i].value);
    if (o->aperture >= o->index)
        return bad_input("aperture is %g; it must be less than the medium's index, %g", o->aperture,
                         o->index);
    /* These three catch nanometres, millimetres and metres. */
    if (o->wavelength < 0.1 || o->wavelength > 20)
        return bad_input("wavelength is %g; it is in micrometres, from 0.1 to 20", o->wavelength);
    if (o->pitch < 2 * o->wavelength)
        return bad_input("pitch is %g, which is under two wavelengths; it is in micrometres", o->pitch);
    if (o->focal_length < o->pitch)
        return bad_input("focal_length is %g, which is less than the pitch; it is in micrometres",
                         o->focal_length);
    TRY(lf_check_size("planes", o->planes, LF_MOST_PLANES, false));
    return lf_check_size("lenslet", o->lenslet, LF_MOST_LENSLET, true);
}

static int64_t most_reach(const lks_lightfield_optics *o)
{
    return LF_MOST_SIDE / 2 / o->lenslet;
}

lks_status lf_check_optics(const lks_lightfield_optics *o)
{
    TRY(check_microscope(o));
    return lf_check_size("reach", o->reach, most_reach(o), false);
}

static lks_status find_deepest(const lks_lightfield_optics *o, const double *depths, double *deepest)
{
    *deepest = 0;
    if (!depths)
        return bad_input("depths is NULL");
    for (int64_t z = 0; z < o->planes; z++) {
        if (!isfinite(depths[z]))
            return bad_input("depths[%" PRId64 "] is not finite", z);
        *deepest = fmax(*deepest, fabs(depths[z]));
    }
    return success();
}

static double sample_step(const lks_lightfield_optics *o)
{
    return o->pitch / (double)(o->lenslet * LF_OVERSAMPLING);
}

static double wavenumber(const lks_lightfield_optics *o)
{
    return 2 * M_PI * o->index / o->wavelength;
}

/* Gauss's rule converges once it has a node for every two radians that the integrand turns through in half
 * its range. The rest is margin, and covers the root of the cosine. */
static lks_status count_nodes(const lks_lightfield_optics *o, double deepest, double samples, int *count)
{
    double sine = o->aperture / o->index;
    double rate = wavenumber(o) * (samples * sample_step(o) / o->magnification + deepest * sine);
    double wanted = 0.55 * rate * asin(sine) / 2 + 48;
    if (!(wanted <= MOST_NODES))
        return bad_input(
            "at these depths and this pitch the field has too many rings to compute; lengths are in "
            "micrometres");
    *count = (int)wanted;
    return success();
}

/* The Gauss-Legendre rule, by Newton's method, which four steps bring to rounding from this start. */
void lf_debye_nodes(const lks_lightfield_optics *o, int count, lf_node *nodes)
{
    double k = wavenumber(o), edge = asin(o->aperture / o->index);
    for (int i = 0; i < count; i++) {
        double x = cos(M_PI * (i + 0.75) / (count + 0.5)), slope = 0;
        for (int step = 0; step < 4; step++) {
            double p = x, before = 1;
            for (int degree = 2; degree <= count; degree++) {
                double next = ((2 * degree - 1) * x * p - (degree - 1) * before) / degree;
                before = p;
                p = next;
            }
            slope = count * (x * p - before) / (x * x - 1);
            x -= p / slope;
        }
        double t = edge * (x + 1) / 2, weight = edge / ((1 - x * x) * slope * slope);
        nodes[i] = (lf_node){weight * sqrt(cos(t)) * (1 + cos(t)) * sin(t), -2 * k * pow(sin(t / 2), 2),
                             k * sin(t) * sample_step(o) / o->magnification};
    }
}

lks_status lf_make_optics(const lks_lightfield_optics *o, const double *depths, lf_optics *made)
{
    TRY(lf_check_optics(o));
    int n = (int)o->lenslet, reach = (int)o->reach, phases = n / 2 + 1;
    double step = sample_step(o), ripple = 2 * M_PI * o->aperture / o->wavelength * step / o->magnification;
    *made = (lf_optics){.n = n,
                        .reach = reach,
                        .side = 2 * reach * n + 1,
                        .half = (reach + 1) * n * LF_OVERSAMPLING,
                        .seen = reach * n * LF_OVERSAMPLING,
                        .phases = phases,
                        .kernels = lf_computed_kernel(phases, 0),
                        .chirp = M_PI * step * step / (o->wavelength * o->focal_length),
                        .table_density = ripple / LF_TABLE_STEP};
    TRY(find_deepest(o, depths, &made->deepest));
    return count_nodes(o, made->deepest, lf_table_entries(made, made->half) / made->table_density,
                       &made->nodes);
}

int lf_plane_reach(const lf_optics *g, double z)
{
    /* Depths such as 0.1 and 0.3 are not exact, and must not tip a whole number over. */
    double lenslets = g->deepest > 0 ? g->reach * fabs(z) / g->deepest - 1e-9 : g->reach;
    return GREATER((int)ceil(lenslets), 2);
}

/* The first dim sample. The inner half of the lit disc is passed over, since at some depths its centre is
 * dark. */
static int find_edge(const double *brightness, int count)
{
    double peak = 0;
    for (int r = 0; r < count; r++)
        peak = fmax(peak, brightness[r]);
    int edge = count - 1;
    while (edge && brightness[edge] < edge_share * peak)
        edge--;
    for (edge /= 2; edge < count && brightness[edge] >= edge_share * peak;)
        edge++;
    return edge;
}

lks_status lks_lightfield_psf_reach(const lks_lightfield_optics *optics, const double *depths, int64_t *reach)
{
    double deepest = 0;
    int count = 0;
    TAKE_OPTIONS(lks_lightfield_optics, optics);
    TRY(check_microscope(optics));
    TRY(find_deepest(optics, depths, &deepest));
    if (!reach)
        return bad_input("reach is NULL");
    /* The light ends within the geometric blur, the fringe of its edge and a few Airy radii. */
    double blur = deepest * tan(asin(optics->aperture / optics->index)) + sqrt(optics->wavelength * deepest) +
                  2 * optics->wavelength / optics->aperture;
    int period = (int)optics->lenslet * LF_OVERSAMPLING;
    int samples =
        period * (int)fmin(optics->magnification * blur / optics->pitch + 2, (double)most_reach(optics));
    TRY(count_nodes(optics, deepest, samples, &count));
    lf_node *nodes = malloc(count * sizeof *nodes);
    double *brightness = calloc(samples, sizeof *brightness);
    int edge = -1;
    if (nodes && brightness) {
        lf_debye_nodes(optics, count, nodes);
        for (int r = 0; r < samples; r++) {
            double field[2];
            lf_debye_field(nodes, count, deepest, r, field);
            brightness[r] = field[0] * field[0] + field[1] * field[1];
        }
        edge = find_edge(brightness, samples);
    }
    free(nodes);
    free(brightness);
    if (edge < 0)
        return out_of_memory("the Debye integral");
    if (edge == samples)
        return bad_input("at a depth of %g micrometres the light spreads over more than %d pixels", deepest,
                         LF_MOST_SIDE);
    *reach = GREATER((edge + period - 1) / period, 1);
    return success();
}
