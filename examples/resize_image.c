/* cc resize_image.c $(pkg-config --cflags --libs lockstep) && ./a.out >ramp.pgm */
#include <lockstep/resize.h>
#include <stdio.h>

int main(void)
{
    static unsigned char src[2][2] = {{0, 255}, {255, 0}}, dst[480][640];
    lks_resize_options options = {sizeof options, .src_width = 2, .src_height = 2, .width = 640,
                                  .height = 480,  .channels = 1,  .type = LKS_U8};
    lks_resize_cpu *plan = NULL;
    lks_status status = lks_resize_cpu_create(&options, &plan);
    if (status.code == LKS_OK)
        status = lks_resize_cpu_run(plan, src, 0, dst, 0);
    lks_resize_cpu_destroy(plan);
    if (status.code != LKS_OK) {
        fprintf(stderr, "%s\n", status.message);
        return 1;
    }
    return printf("P5 640 480 255\n") < 0 || fwrite(dst, sizeof dst, 1, stdout) != 1;
}
