# The CUDA Toolkit: whether it will do, where its files are, and which GPUs to compile for.

ifeq ($(origin NVCC),undefined)
NVCC := $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
endif
CUDA_OFF := "the CUDA variants (no nvcc)"

ifneq ($(NVCC),)
CUDA_RELEASE := $(shell $(NVCC) --version 2>/dev/null | sed -n 's/.* release \([0-9.]*\),.*/\1/p')
ifeq ($(CUDA_RELEASE),)
$(if $(filter-out clean uninstall dist,$(or $(MAKECMDGOALS),all)),$(error `$(NVCC) --version` names no CUDA release; set NVCC to nvcc, or to nothing))
override NVCC :=
else ifeq ($(shell expr $(basename $(CUDA_RELEASE)) '>=' 12),0)
CUDA_OFF := "the CUDA variants ($(NVCC) is from CUDA $(CUDA_RELEASE), and they need 12.0 or later)"
override NVCC :=
endif
endif

ifneq ($(NVCC),)
# nvcc knows its own top folder, in NVIDIA's layout and in conda's. Debian's and Ubuntu's has none, since its
# headers and libraries lie with the system's.
CUDA_HOME := $(realpath $(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. TOP=//p'))
in_toolkit = $(if $(CUDA_HOME),$(wildcard $(addprefix $(CUDA_HOME)/,$(1))))
CUDA_INCLUDES := $(addprefix -isystem ,$(call in_toolkit,include extras/CUPTI/include))
CUDA_LIBRARY_PATH := $(firstword $(call in_toolkit,lib64 lib)) $(call in_toolkit,extras/CUPTI/lib64)
CUDA_LIBS := $(CUDA_SHIM) $(foreach path,$(CUDA_LIBRARY_PATH),-L$(path) -Wl,-rpath,$(path)) \
    -lcudart_static -lstdc++ -ldl -lrt -lpthread
CUDA_MATH_LIBS := -lcublas -lcublasLt -lcufft

CUDA_ARCHS ?= $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -E '^[0-9]+\.[0-9]$$')
override CUDA_ARCHS := $(sort $(subst .,,$(CUDA_ARCHS)))
KNOWN_ARCHS := $(shell $(NVCC) --list-gpu-arch | sed 's/compute_//' | sort -n)
# The newest architecture that nvcc knows and whose PTX this card can load; nothing if nvcc has dropped the card.
nearest = $(shell printf '%s\n' $(KNOWN_ARCHS) | awk '$$1 <= "$(1)" + 0 { best = $$1 } END { print best }')
comma := ,
code_for = $(foreach known,$(call nearest,$(1)),arch=compute_$(known),code=[$(if $(filter $(1),$(known)),sm_$(1)$(comma))compute_$(known)])
# With no card to compile for, there is machine code for Turing, Ampere and Hopper, and PTX for later cards.
USUAL_CODE := arch=compute_75,code=sm_75 arch=compute_80,code=[sm_80,sm_90,compute_80]
gencode_for = $(foreach code,$(or $(sort $(foreach arch,$(1),$(call code_for,$(arch)))),$(USUAL_CODE)),-gencode '$(code)')
# The built-in kernels need Volta's instructions. The back end, and so users' plug-ins, do without them.
BEFORE_VOLTA := $(filter 50 52 53 60 61 62,$(CUDA_ARCHS))
GENCODE := $(call gencode_for,$(filter-out $(BEFORE_VOLTA),$(CUDA_ARCHS)))
BACK_END_GENCODE := $(call gencode_for,$(CUDA_ARCHS))

NPP_HOME ?= $(or $(CUDA_HOME),/usr)
NPP_LIBRARIES := $(if $(wildcard $(NPP_HOME)/include/npp.h),$(foreach name,nppig nppc,\
    $(firstword $(wildcard $(NPP_HOME)/lib*/lib$(name).so* $(NPP_HOME)/lib/*/lib$(name).so*))))
PEER_LIBS := $(if $(NPP_LIBRARIES),$(NPP_LIBRARIES) -Xlinker -rpath=$(dir $(firstword $(NPP_LIBRARIES))))

CUDA_OFF := $(if $(NPP_LIBRARIES),,"the NPP peer (no npp.h; set NPP_HOME)") \
    $(foreach arch,$(CUDA_ARCHS),$(if $(call nearest,$(arch)),\
        $(if $(filter $(arch),$(BEFORE_VOLTA)),"the built-in kernels for sm_$(arch) (they need sm_70)"),\
        "code for sm_$(arch) (CUDA $(CUDA_RELEASE) starts at sm_$(firstword $(KNOWN_ARCHS)))"))
else
override CUDA_HOME :=
endif
