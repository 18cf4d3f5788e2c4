/* Conditioning on the CPU, a sinogram at a time. */
#ifndef REFERENCE_TOMOGRAPHY_CONDITIONER_H
#define REFERENCE_TOMOGRAPHY_CONDITIONER_H

#include "common/tomography/conditioning.h"

typedef struct {
    lks_ct_options options; /* with the real detector */
    int32_t *order;         /* [angles] */
    float *angle_weights, *bin_weights;
    ct_ranked_angle *ranked;
    uint64_t *keys;           /* [bins][angles] */
    float *sorted, *ringless; /* [angles][bins] */
    float *roughness;         /* [bins] */
    bool *bad;                /* [bins] */
} ct_conditioner;

/* Close it even if this fails. */
lks_status ct_conditioner_open(ct_conditioner *c, const lks_ct_options *options);
void ct_conditioner_close(ct_conditioner *c);

/* Once for each set of angles. */
void ct_conditioner_weigh(const ct_conditioner *c, const double *theta);
/* `wide` is [angles][the widened detector's bins]. */
void ct_condition(const ct_conditioner *c, const float *sinogram, float *wide);

#endif
