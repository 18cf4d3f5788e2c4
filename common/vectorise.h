/* Compiles a loop for several x86 vector widths; the loader picks the widest that the CPU has. */
#ifndef COMMON_VECTORISE_H
#define COMMON_VECTORISE_H

#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* For a helper whose constant arguments must reach its loops. */
#define SPECIALISED static inline __attribute__((always_inline))

#endif
