#include "reference/lightfield/psf.h"

#include <stdlib.h>

static lf_survey survey_plane(const float *plane, int n, int side)
{
    int reach = 0, c = side / 2;
    double energy = 0, asymmetry = 0;
#pragma omp parallel for reduction(max : reach) reduction(+ : energy, asymmetry) if (n * side > 256)
    for (int phase = 0; phase < n * n; phase++)
        for (int dy = -c; dy <= c; dy++) {
            int b = phase / n, a = phase % n;
            const float *row = plane + lf_tap_index(n, side, false, b, a, dy, 0),
                        *upturned = plane + lf_tap_index(n, side, false, n - 1 - b, a, -dy, 0),
                        *reversed = plane + lf_tap_index(n, side, false, b, n - 1 - a, dy, 0);
            for (int dx = -c; dx <= c; dx++) {
                double tap = row[dx], along_y = tap - upturned[dx], along_x = tap - reversed[-dx];
                if (tap != 0)
                    reach = GREATER(reach, GREATER(abs(dy), abs(dx)));
                energy += tap * tap;
                asymmetry += along_y * along_y + along_x * along_x;
            }
        }
    return (lf_survey){.reach = reach, .energy = energy, .asymmetry = asymmetry};
}

static void crop_plane(const float *from, int n, int side, bool adjoint, const lf_plane *to)
{
#pragma omp parallel for if (n * side > 256)
    for (int phase = 0; phase < n * n; phase++) {
        float *tap = to->taps + phase * lf_plane_taps(1, 2 * to->reach + 1);
        for (int dy = -to->reach; dy <= to->reach; dy++)
            for (int dx = -to->reach; dx <= to->reach; dx++)
                *tap++ = from[lf_tap_index(n, side, adjoint, phase / n, phase % n, dy, dx)];
    }
}

lks_status lf_copy_psf(const lks_lightfield_options *o, const float *psf, bool adjoint, lf_plane **planes,
                       lf_psf_facts *facts)
{
    if (!(*planes = calloc(o->planes, sizeof **planes)))
        return out_of_memory("the PSF");
    for (int64_t z = 0; z < o->planes; z++) {
        const float *from = psf + z * lf_plane_taps(o->lenslet, o->side);
        lf_survey survey = survey_plane(from, (int)o->lenslet, (int)o->side);
        TRY(lf_check_survey(&survey, adjoint, z));
        size_t bytes = lf_plane_taps(o->lenslet, 2 * survey.reach + 1) * sizeof(float);
        lf_plane *plane = *planes + z;
        *plane = (lf_plane){survey.reach, malloc(bytes)};
        if (!plane->taps)
            return out_of_memory("the PSF");
        crop_plane(from, (int)o->lenslet, (int)o->side, adjoint, plane);
        lf_add_survey(facts, &survey, bytes);
    }
    return success();
}

void lf_free_psf(lf_plane *planes, int64_t count)
{
    for (int64_t z = 0; planes && z < count; z++)
        free(planes[z].taps);
    free(planes);
}
