#include "compare/worker/judge/jitter_hook.h"

#include <stdbool.h>
#include <unistd.h>

jitter_state jitter;

/* As compare/program/plugins/jitter.s gives them. */
enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, SQUARE_ROOT, FUNCTION, ON_DOUBLES = 8 };

/* The most that a result moves, in roundoffs. A GPU's fast division and functions are off by a few. Its
 * additions are not, and there are many more of them. */
enum { ADDITION_REACH = 8, OTHER_REACH = 16 };

typedef union {
    float narrow;
    double wide;
    uint64_t bits;
} operand;

/* The result replaces `a`. */
typedef struct {
    operand a, b;
    uint32_t code;
} operation;

/* The compiler did not expect a call here, so every register must survive it. The x87 unit is otherwise idle,
 * and also has digits to spare. */
#define WITHOUT_SSE __attribute__((target("no-sse"), no_sanitize("address", "undefined")))

WITHOUT_SSE static bool is_power_of_two(long double value)
{
    union {
        long double value;
        uint64_t digits;
    } parts = {value};
    return parts.digits << 1 == 0; /* zero and infinity too */
}

/* No right port gets these wrong, however it is written: sums that need no rounding, and scaling by a power
 * of two. So exact ties and halves stay exact. */
WITHOUT_SSE static bool is_beyond_doubt(unsigned kind, long double a, long double b, long double exact,
                                        bool narrow)
{
    if (kind <= SUBTRACT)
        return exact == (narrow ? (long double)(float)exact : (long double)(double)exact);
    return is_power_of_two(exact) || (kind <= DIVIDE && is_power_of_two(b)) ||
           (kind == MULTIPLY && is_power_of_two(a));
}

/* The move depends on the operands alone, so the same computation done twice still gives a tie. But a sum of
 * terms that are smaller than the move would then go round in a circle, and lose them as the plain build
 * does. */
WITHOUT_SSE __attribute__((used)) static void jitter_operation(operation *o)
{
    bool wide = o->code & ON_DOUBLES;
    unsigned kind = o->code % ON_DOUBLES;
    long double a = wide ? o->a.wide : o->a.narrow, b = wide ? o->b.wide : o->b.narrow;
    long double value = kind == ADD        ? a + b
                        : kind == SUBTRACT ? a - b
                        : kind == MULTIPLY ? a * b
                        : kind == DIVIDE   ? a / b
                                           : b;
    if (kind == SQUARE_ROOT)
        __asm__("fsqrt" : "+t"(value));
    long double roundoff = wide ? jitter.double_roundoff : 0x1p-24L;
    if (jitter.limit && !is_beyond_doubt(kind, a, b, value, roundoff > 0x1p-50L)) {
        uint64_t hash = wide ? o->a.bits + o->b.bits : (uint64_t)(uint32_t)o->a.bits + (uint32_t)o->b.bits;
        long double least = 2 * ADDITION_REACH * roundoff * __builtin_fabsl(value);
        if (kind <= SUBTRACT && (__builtin_fabsl(a) < least || __builtin_fabsl(b) < least))
            hash += jitter.operations << 34;
        hash = (hash ^ hash >> 31 ^ jitter.seed) * 0x9E3779B97F4A7C15U;
        hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9U;
        value += value * roundoff * (kind <= SUBTRACT ? ADDITION_REACH : OTHER_REACH) *
                 (int32_t)(hash >> 32) * 0x1p-31L;
    }
    if (wide)
        o->a.wide = (double)value;
    else
        o->a.narrow = (float)value;
    if (jitter.limit && ++jitter.operations > jitter.limit)
        _exit(0);
}

/* The operation lies just below the return address. */
__asm__(".text\n"
        ".globl lks_jitter_hook\n"
        ".type lks_jitter_hook, @function\n"
        "lks_jitter_hook:\n"
        "    lea -24(%rsp), %rsp\n"
        "    pushfq\n"
        "    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp\n"
        "    push %\\register\n"
        "    .endr\n"
        "    lea 88(%rsp), %rdi\n"
        "    mov %rsp, %rbp\n"
        "    and $-16, %rsp\n"
        "    call jitter_operation\n"
        "    mov %rbp, %rsp\n"
        "    .irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n"
        "    pop %\\register\n"
        "    .endr\n"
        "    popfq\n"
        "    lea 24(%rsp), %rsp\n"
        "    ret\n");
