#include "reference/radio/prolate_oracle.h"

#include <math.h>

enum { TERMS = 64 };

static const double c = 5.356 * M_PI / 2, step = M_PI / 2 / PROLATE_STEPS;

/* The solution of ((1 - u^2) S')' + (eigenvalue - c^2 u^2) S = 0 that is finite at u = 1, as a power series
 * in z = 1 - u. Returns its slope against z at u = 0. */
static double solve(double eigenvalue, double *a)
{
    double slope = 0;
    a[0] = 1;
    for (int n = 0; n + 1 < TERMS; n++) {
        double earlier = (n > 0 ? 2 * a[n - 1] : 0) - (n > 1 ? a[n - 2] : 0);
        a[n + 1] = ((n * (n + 1) - eigenvalue + c * c) * a[n] - c * c * earlier) / (2 * (n + 1) * (n + 1));
        slope += (n + 1) * a[n + 1];
    }
    return slope;
}

/* The kernel times du/da. */
static double integrand(const double *a, double angle)
{
    double z = 1 - sin(angle), sum = 0;
    for (int n = TERMS - 1; n >= 0; n--)
        sum = sum * z + a[n];
    return sum * cos(angle) * cos(angle);
}

void prolate_tabulate(prolate_table *table)
{
    double a[TERMS], lo = 0, hi = c; /* only the least eigenvalue lies between; its solution is even */
    for (int i = 0; i < 60; i++)
        *(solve((lo + hi) / 2, a) > 0 ? &lo : &hi) = (lo + hi) / 2;
    table->integral[0] = 0;
    table->slope[0] = integrand(a, 0);
    for (int i = 1; i <= PROLATE_STEPS; i++) { /* Simpson's rule */
        table->slope[i] = integrand(a, i * step);
        table->integral[i] =
            table->integral[i - 1] +
            step / 6 * (table->slope[i - 1] + 4 * integrand(a, (i - 0.5) * step) + table->slope[i]);
    }
}

/* Hermite's cubic between the steps. */
double prolate_integral(const prolate_table *table, double u)
{
    double at = asin(fmin(fabs(u), 1)) / step;
    int i = (int)fmin(at, PROLATE_STEPS - 1);
    double t = at - i, s = 1 - t;
    return copysign(s * s * ((1 + 2 * t) * table->integral[i] + t * step * table->slope[i]) +
                        t * t * ((1 + 2 * s) * table->integral[i + 1] - s * step * table->slope[i + 1]),
                    u);
}
