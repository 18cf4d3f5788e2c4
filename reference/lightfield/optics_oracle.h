/* The wave-optics PSF by its definition, and how far a float computation of it may stray. Never timed. */
#ifndef REFERENCE_LIGHTFIELD_OPTICS_ORACLE_H
#define REFERENCE_LIGHTFIELD_OPTICS_ORACLE_H

#include <lockstep/lightfield.h>

/* Both fill [planes][N][N][S][S]. */
lks_status lf_psf_oracle(const lks_lightfield_optics *o, const double *depths, double *psf);
/* `declared_roundoff` is that of a narrower format which a port computes in, or 0. */
lks_status lf_psf_bound(const lks_lightfield_optics *o, const double *depths, double declared_roundoff,
                        double *bound);

#endif
