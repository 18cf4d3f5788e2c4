#include "compare/program/workers/progress.h"

#include "common/lists.h"
#include "common/system.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct {
    char text[300];
    double began, drawn, due; /* `due` is when the work should end, or 0 */
    bool visible;
} line;

void progress_set(double share, const char *format, ...)
{
    flockfile(stdout);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    double now = clock_seconds();
    line.began = line.began > 0 ? line.began : now;
    line.due = share > 0 && share <= 1 ? line.began + (now - line.began) / share : 0;
    progress_tick();
    funlockfile(stdout);
}

static void draw(void)
{
    double now = clock_seconds();
    if (!*line.text || now - line.began < 0.5 || now - line.drawn < 0.1 || !isatty(STDERR_FILENO) ||
        text_is(getenv("TERM"), "dumb"))
        return;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int left = (int)ceil(fmax(line.due - now, 1));
    char *text = line.due > 0 ? text_of("%d:%02d left  %s", left / 60, left % 60, line.text)
                              : text_of("%s", line.text);
    char *cut = text_of("%.*s", (window.ws_col ? window.ws_col : 80) - 1, text);
    fflush(stdout);
    fprintf(stderr, "\r%s\033[K", text_make_plain(cut));
    free(cut);
    free(text);
    line.drawn = now;
    line.visible = true;
}

void progress_tick(void)
{
    flockfile(stdout);
    draw();
    funlockfile(stdout);
}

void terminal_hold(void)
{
    flockfile(stdout);
    fflush(stdout);
    if (line.visible)
        fputs("\r\033[K", stderr);
    line.visible = false;
}

void terminal_release(void)
{
    fflush(stdout);
    funlockfile(stdout);
}

void print_aside(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    text_vreplace(&text, format, arguments);
    va_end(arguments);
    terminal_hold();
    fprintf(stderr, "%s\n", text_make_plain(text));
    terminal_release();
    free(text);
}

void print_note(const char *text)
{
    static text_set printed;
    terminal_hold();
    if (set_add_new(&printed, text))
        print_aside("note: %s", text);
    terminal_release();
}

void progress_end(void)
{
    terminal_hold();
    *line.text = '\0';
    line.began = 0;
    terminal_release();
}
