/* A program that knows nothing of Lockstep. It prints the moving average of the numbers that it reads. */
#include <stdio.h>
#include <stdlib.h>

/* out[i] is the mean of the `window` samples that end at i, or of as many as there are. */
void moving_average(double *out, const double *samples, int count, int window)
{
    for (int i = 0; i < count; i++) {
        int first = i >= window ? i - window + 1 : 0;
        double sum = 0;
        for (int j = first; j <= i; j++)
            sum += samples[j];
        out[i] = sum / (i - first + 1);
    }
}

int main(void)
{
    enum { MOST = 4096 };
    static double samples[MOST], out[MOST];
    char line[80];
    int count = 0;
    while (count < MOST && fgets(line, sizeof line, stdin))
        samples[count++] = strtod(line, NULL);
    moving_average(out, samples, count, 5);
    for (int i = 0; i < count; i++)
        printf("%g\n", out[i]);
    return 0;
}
