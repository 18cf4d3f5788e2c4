/* Names a stage for `lockstep trace` and for Nsight: the work that is launched while it lives is charged to
 * it. */
#ifndef ACCEL_RUNTIME_STAGE_CUH
#define ACCEL_RUNTIME_STAGE_CUH

#include <nvtx3/nvToolsExt.h>

class Stage
{
  public:
    explicit Stage(const char *name)
    {
        nvtxRangePushA(name);
    }
    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;
    ~Stage()
    {
        nvtxRangePop();
    }
};

#endif
