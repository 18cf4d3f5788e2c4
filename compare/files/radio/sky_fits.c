#include "compare/files/radio/sky_files.h"

#include "common/output_file.h"
#include "common/text.h"

#include <fitsio.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    output_file file;
    fitsfile *fits;
    int error; /* CFITSIO's calls do nothing once it is set */
    int rank;
    LONGLONG axes[5], written;
    bool live;
} writer;

static lks_status fits_status(const writer *w)
{
    char text[FLEN_STATUS];
    fits_get_errstatus(w->error, text);
    return w->error ? failure(LKS_ERROR_UNAVAILABLE, "can't write %.400s: %s", w->file.path, text)
                    : success();
}

static void put_text(writer *w, const char *key, const char *text, const char *comment)
{
    fits_write_key_str(w->fits, key, text, comment, &w->error);
}

static void put_number(writer *w, const char *key, double value, const char *comment)
{
    fits_write_key_dbl(w->fits, key, value, -15, comment, &w->error);
}

static void put_axis(writer *w, int axis, const char *type, const char *unit, double pixel, double value,
                     double step)
{
    const char *names[] = {"CTYPE", "CUNIT", "CRPIX", "CRVAL", "CDELT"}, *texts[] = {type, unit};
    double numbers[] = {pixel, value, step};
    for (int i = 0; i < 5; i++) {
        char key[FLEN_KEYWORD];
        snprintf(key, sizeof key, "%s%d", names[i], axis);
        if (i < 2)
            put_text(w, key, texts[i], NULL);
        else
            put_number(w, key, numbers[i - 2], NULL);
    }
}

static void put_date(writer *w, double start)
{
    struct tm parts;
    char date[FLEN_VALUE];
    gmtime_r(&(time_t){(time_t)start}, &parts);
    size_t length = strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(date + length, sizeof date - length, ".%06d", (int)(fmod(start, 1) * 1e6));
    put_text(w, "TIMESYS", "UTC", NULL);
    put_text(w, "DATE-OBS", date, "the first sample");
    put_text(w, "DATEREF", date, NULL);
    put_number(w, "MJD-OBS", 40587 + start / 86400, NULL);
    put_number(w, "MJDREF", 40587 + start / 86400, NULL);
}

/* The step from one image channel to the next, or 0 if they are not evenly spaced. */
static double frequency_step(const sky_header *h, int64_t count)
{
    const double *f = h->frequencies, tolerance = 1e-3; /* Hz: far above rounding, and far below a channel */
    double width = h->bandwidth != 0 ? h->bandwidth : 1, step = count > 1 ? f[1] - f[0] : width;
    for (int64_t i = 2; i < count; i++)
        if (fabs(f[i] - f[i - 1] - step) > tolerance)
            return 0;
    return fabs(step - h->bandwidth) <= tolerance ? width : step;
}

/* The standard's way to give an uneven axis: a table of one cell, in an extension. */
static void put_frequency_table(writer *w, const sky_header *h)
{
    LONGLONG count = w->axes[2];
    char form[FLEN_VALUE];
    snprintf(form, sizeof form, "%lldD", count);
    put_text(w, "PS3_0", "WCS-TAB", "the extension that lists the frequencies");
    put_text(w, "PS3_1", "FREQ", "its column");
    fits_create_tbl(w->fits, BINARY_TBL, 1, 1, (char *[]){"FREQ"}, (char *[]){form}, (char *[]){"Hz"},
                    "WCS-TAB", &w->error);
    fits_write_tdimll(w->fits, 1, 2, (LONGLONG[]){1, count}, &w->error);
    fits_write_col(w->fits, TDOUBLE, 1, 1, 1, count, (void *)h->frequencies, &w->error);
    fits_movabs_hdu(w->fits, 1, NULL, &w->error);
}

/* The middle of the image is the zenith: its right ascension is the local mean sidereal time. */
static void put_header(writer *w, const sky_header *h)
{
    bool pointed = h->start > 0 && h->site.known;
    double days = h->start / 86400 - 10957.5; /* since J2000 */
    double sidereal = fmod(280.46061837 + 360.98564736629 * days + h->site.longitude, 360);
    double half = (double)w->axes[0] / 2, step = frequency_step(h, w->axes[2]);
    put_axis(w, 1, "RA---SIN", "deg", half + 1, pointed ? fmod(sidereal + 360, 360) : 0, -h->resolution);
    put_axis(w, 2, "DEC--SIN", "deg", half, h->site.known ? h->site.latitude : 0, h->resolution);
    if (step != 0)
        put_axis(w, 3, "FREQ", "Hz", 1, h->frequencies[0], step);
    else
        put_axis(w, 3, "FREQ-TAB", "Hz", 1, 1, 1);
    put_axis(w, 4, "PRODUCT", "", 1, 1, 1);
    if (w->rank == 5)
        put_axis(w, 5, "TIME", "s", 1, 0, h->interval);
    put_text(w, "SPECSYS", "TOPOCENT", NULL);
    put_text(w, "RADESYS", "FK5", NULL);
    put_number(w, "EQUINOX", pointed ? 2000 + days / 365.25 : 2000, NULL);
    if (h->start > 0)
        put_date(w, h->start);
    put_text(w, "ORIGIN", "Lockstep " LKS_VERSION, NULL);
    fits_write_comment(w->fits,
                       h->y_alone ? "PRODUCT 1 is YY." : "PRODUCT 1 to 4 are XX, YY, Re XY* and Im XY*.",
                       &w->error);
    fits_write_comment(w->fits,
                       pointed ? "The reference pixel is the zenith at DATE-OBS."
                               : "The reference pixel is the zenith, whose right ascension is not known.",
                       &w->error);
    if (step == 0)
        put_frequency_table(w, h);
}

/* The slowest axis grows as it is written. */
static lks_status write_fits(array_sink *sink, const array *steps)
{
    writer *w = sink->state;
    w->axes[w->rank - 1] += steps->shape.extent[0];
    fits_resize_imgll(w->fits, FLOAT_IMG, w->rank, w->axes, &w->error);
    fits_write_img(w->fits, TFLOAT, w->written + 1, array_scalars(steps), steps->data, &w->error);
    w->written += array_scalars(steps);
    if (w->live)
        fits_flush_file(w->fits, &w->error);
    TRY(fits_status(w));
    return w->live ? output_publish(&w->file) : success();
}

static lks_status close_fits(array_sink *sink, lks_status written)
{
    writer *w = sink->state;
    if (w->fits)
        fits_close_file(w->fits, &w->error);
    written = output_close(&w->file, written.code ? written : fits_status(w));
    free(w);
    *sink = (array_sink){0};
    return written;
}

lks_status sky_fits_open(const char *path, lks_shape shape, const sky_header *header, array_sink *sink)
{
    output_file file;
    TRY(output_open(&file, path));
    if (!file.temporary)
        return output_close(&file, bad_input("%.400s: FITS must go to a regular file", path));
    writer *w = zeroed(1, sizeof *w);
    *w = (writer){.file = file, .rank = shape.rank, .live = header->live};
    for (int axis = 1; axis < shape.rank; axis++)
        w->axes[shape.rank - 1 - axis] = shape.extent[axis];
    *sink = (array_sink){write_fits, close_fits, w};
    unlink(file.temporary); /* CFITSIO insists on making the file itself */
    fits_create_diskfile(&w->fits, file.temporary, &w->error);
    fits_create_imgll(w->fits, FLOAT_IMG, w->rank, w->axes, &w->error);
    put_header(w, header);
    lks_status status = w->error ? success() : output_reclaim(&w->file);
    return w->error || status.code ? close_fits(sink, status) : success();
}
