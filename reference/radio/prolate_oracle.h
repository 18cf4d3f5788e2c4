/* The antenna kernel sqrt(1 - u^2) S00(5.356 pi/2, u), from its differential equation. */
#ifndef REFERENCE_RADIO_PROLATE_ORACLE_H
#define REFERENCE_RADIO_PROLATE_ORACLE_H

enum { PROLATE_STEPS = 512 };

/* The integral and its slope against a = asin(u), at even steps from 0 to pi/2. */
typedef struct {
    double integral[PROLATE_STEPS + 1], slope[PROLATE_STEPS + 1];
} prolate_table;

void prolate_tabulate(prolate_table *table);
/* From 0 to u, up to a constant factor, and to about 1e-11 of the whole. The kernel is 0 beyond 1. */
double prolate_integral(const prolate_table *table, double u);

#endif
