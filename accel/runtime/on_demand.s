# cuBLAS takes a tenth of a second to load, and few workers call it. So a worker is not linked with it, or with cuFFT.
# The build follows this text with a line "on_demand NAME" for each of their functions that the worker's code calls.

.section .note.GNU-stack, "", @progbits

# The function jumps through a slot, which at first leads to find_and_jump. The name lies behind the slot.
.macro on_demand name
    .text
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    lea 1f(%rip), %r11
    jmp *(%r11)
    .data
    .balign 8
1:  .quad find_and_jump
    .asciz "\name"
.endm

# These libraries take scalars by address, so only the integer registers hold arguments.
.text
find_and_jump:
    .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
    push %\register
    .endr
    lea 8(%r11), %rdi
    call find_library_function
    .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .endr
    mov %rax, (%r11)
    jmp *%rax
