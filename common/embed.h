/* Puts a text file from the source tree into the program, as a string. */
#ifndef COMMON_EMBED_H
#define COMMON_EMBED_H

#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                  \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(bugprone-macro-parentheses) */

#endif
