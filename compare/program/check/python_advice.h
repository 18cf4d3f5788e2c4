/* A finding names the calls of lockstep.h. This gives them as a Python plug-in spells them. */
#ifndef COMPARE_PROGRAM_CHECK_PYTHON_ADVICE_H
#define COMPARE_PROGRAM_CHECK_PYTHON_ADVICE_H

#include "compare/records/finding.h"

void spell_in_python(finding *f);

#endif
