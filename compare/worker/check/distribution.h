/* Judging outputs that are drawn at random, by their mean and spread over many seeds. */
#ifndef COMPARE_WORKER_CHECK_DISTRIBUTION_H
#define COMPARE_WORKER_CHECK_DISTRIBUTION_H

#include "compare/worker/check/trial.h"

/* Sets the finding if some such output's differ from the reference's. With none it does nothing. */
lks_status compare_distributions(problem_check *e);

#endif
