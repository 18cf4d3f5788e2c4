#include "compare/program/check/admission.h"

#include <math.h>

void admission_open(admission *a, double budget)
{
    *a = (admission){.budget = ceil(budget)};
    pthread_mutex_init(&a->lock, NULL);
    pthread_cond_init(&a->changed, NULL);
}

void admission_close(admission *a)
{
    pthread_mutex_destroy(&a->lock);
    pthread_cond_destroy(&a->changed);
}

double admit(admission *a, double bytes)
{
    if (!a)
        return 0;
    pthread_mutex_lock(&a->lock);
    double wanted = fmin(ceil(bytes), a->budget) + 1; /* whole numbers add up exactly */
    for (uint64_t turn = a->arrivals++; turn != a->served || (a->running && a->taken + wanted > a->budget);)
        pthread_cond_wait(&a->changed, &a->lock);
    a->served++;
    a->running++;
    a->taken += wanted;
    pthread_cond_broadcast(&a->changed);
    pthread_mutex_unlock(&a->lock);
    return wanted;
}

void dismiss(admission *a, double taken)
{
    if (!a)
        return;
    pthread_mutex_lock(&a->lock);
    a->running--;
    a->taken -= taken;
    pthread_cond_broadcast(&a->changed);
    pthread_mutex_unlock(&a->lock);
}
