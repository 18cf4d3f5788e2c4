#include <lockstep/types.h>

const char *lks_version(void)
{
    return LKS_VERSION;
}
