# The assembler reads this ahead of a plug-in's own code, for the jittered build. Each macro takes the name of a
# scalar floating-point instruction, and hands its operands to lks_jitter_hook in its place. The hook is in
# compare/worker/judge/jitter_hook.c, which has the codes. With -mno-red-zone, the stack's top 128 bytes are free.

.macro lks_operate load, store, code, b, a, result
    \store \a, -32(%rsp)
    \load \b, \result
    \store \result, -24(%rsp)
    movl $\code, -16(%rsp)
    callq *lks_jitter_hook@GOTPCREL(%rip)
    \store -32(%rsp), \result
.endm

# A memory operand has up to two commas of its own.
.macro lks_instruction name, load, store, code
    .macro \name p, q, r, s, t
        .ifnb \t
            lks_operate \load, \store, \code, "\p,\q,\r", \s, \t
        .else
            .ifnb \s
                lks_operate \load, \store, \code, "\p,\q", \r, \s
            .else
                lks_operate \load, \store, \code, "\p", \q, \r
            .endif
        .endif
    .endm
.endm

.macro lks_operation stem, code
    lks_instruction v\stem\()ss, vbroadcastss, vmovss, \code
    lks_instruction v\stem\()sd, vmovddup, vmovsd, (8+\code)
.endm

lks_operation add, 0
lks_operation sub, 1
lks_operation mul, 2
lks_operation div, 3
lks_operation sqrt, 4

# The C library is not rebuilt, so what its functions return is moved instead.
.macro call target:vararg
    callq \target
    .irp name, exp, exp2, exp10, expm1, log, log2, log10, log1p, pow, sqrt, cbrt, hypot, fma, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, lgamma, tgamma, j0, j1, y0, y1
        .ifc "\target", "\name\()f@PLT"
            lks_operate vbroadcastss, vmovss, 5, %xmm0, %xmm0, %xmm0
        .endif
        .ifc "\target", "\name\()@PLT"
            lks_operate vmovddup, vmovsd, 13, %xmm0, %xmm0, %xmm0
        .endif
    .endr
.endm
