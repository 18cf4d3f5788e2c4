# What this machine has, and the flags that follow from it.

VERSION := $(shell sed -n 's/^.define LKS_VERSION "\(.*\)"/\1/p' include/lockstep/types.h)
found = $(shell pkg-config --exists $(1) 2>/dev/null && echo $(1))
includes_of = $(if $(1),$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1))))
libraries_of = $(if $(1),$(shell pkg-config --libs $(1)))

NEEDED := jansson openblas fftw3 fftw3f
MISSING := $(foreach package,$(NEEDED),$(if $(call found,$(package)),,$(package)))
# libcsv has no pkg-config file.
MISSING += $(shell $(CC) $(CFLAGS) -E -include csv.h -x c /dev/null >/dev/null 2>&1 || echo libcsv)

# A source whose name ends in one of these words is left out when that library is missing.
FORMATS := png:libpng jpeg:libjpeg tiff:libtiff-4 hdf5:hdf5 fits:cfitsio
package_of = $(lastword $(subst :, ,$(1)))
FORMAT_PACKAGES := $(strip $(foreach format,$(FORMATS),$(call found,$(call package_of,$(format)))))
FORMATS_OFF := $(strip $(foreach format,$(FORMATS),\
    $(if $(filter $(call package_of,$(format)),$(FORMAT_PACKAGES)),,$(firstword $(subst :, ,$(format))))))
CRITERION := $(call found,criterion)

OFF := $(CUDA_OFF) \
    $(foreach format,$(FORMATS_OFF),"$(format) files (no library)") \
    $(if $(CRITERION),,"the tests (no Criterion)") $(if $(shell command -v gnuplot),,"charts (no gnuplot)")

CCACHE ?= $(shell command -v ccache)
CFLAGS ?= -O3 -g1
NVCCFLAGS ?= -O3 -lineinfo
WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
ifdef SANITIZE
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

# Without contraction, the references round as their definitions say on every CPU.
HOST_FLAGS := -std=c11 -D_GNU_SOURCE -fopenmp -ffp-contract=off -Iinclude -I. $(WARNINGS) \
    $(call includes_of,$(filter-out $(MISSING),$(NEEDED)) $(FORMAT_PACKAGES))
DEVICE_FLAGS := -std=c++17 -Iinclude -I. $(if $(NPP_LIBRARIES),-I$(NPP_HOME)/include) -Xfatbin -compress-all \
    $(addprefix -Xcompiler=,-fPIC -fvisibility=hidden -Wall -Wextra $(if $(WERROR),-Werror)) $(if $(WERROR),-Werror all-warnings)
TEST_FLAGS := $(call includes_of,$(CRITERION))

JSON_LIBS := $(call libraries_of,$(call found,jansson)) -lm
CPU_LIBS := -fopenmp -lfftw3_omp -lfftw3f_omp $(call libraries_of,$(filter-out jansson $(MISSING),$(NEEDED))) -lm
FORMAT_LIBS := -lcsv $(call libraries_of,$(FORMAT_PACKAGES) $(call found,zlib))
