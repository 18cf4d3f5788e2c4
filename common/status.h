/* Making and passing on an lks_status. */
#ifndef COMMON_STATUS_H
#define COMMON_STATUS_H

#include <lockstep/types.h>
#include <stdarg.h>
#include <stdio.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(list) (sizeof(list) / sizeof((list)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        lks_status tried_ = (call);                                                                          \
        if (tried_.code)                                                                                     \
            return tried_;                                                                                   \
    } while (0)

static inline lks_status success(void)
{
    lks_status status = {LKS_OK, ""};
    return status;
}

/* NOLINTNEXTLINE(cert-dcl50-cpp): C shares this header */
PRINTF_LIKE(2) static inline lks_status failure_message(lks_code code, const char *format, ...)
{
    lks_status status = {code, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status.message, sizeof status.message, format, arguments);
    va_end(arguments);
    return status;
}

static inline lks_status with_code(lks_code code, lks_status status)
{
    status.code = code;
    return status;
}

/* Static analysis does not follow a variadic call, so the code is set again where it can be seen. */
#define failure(code, ...) with_code(code, failure_message(code, __VA_ARGS__))
#define bad_input(...) failure(LKS_ERROR_ARGUMENT, __VA_ARGS__)
#define out_of_memory(what) failure(LKS_ERROR_MEMORY, "out of memory for %s", what)

#endif
