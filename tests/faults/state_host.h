/* The faults of state.c that need threads. */
/* Now and then, it lets the other thread in between reading the total and writing it. */
static void *add_half(void *argument)
{
    work w = *(work *)argument;
    for (int64_t i = (int64_t)w.extra; i < w.n; i += 2) {
        struct timespec now;
        float seen = *(volatile float *)w.y;
        clock_gettime(CLOCK_MONOTONIC, &now);
        if (i < 16 && now.tv_nsec / 7 % 3 == 0)
            usleep(20);
        *(volatile float *)w.y = seen + w.x[i];
    }
    return NULL;
}

static int run_races(lks_problem *p)
{
    work even = vector_work(p), odd = even;
    pthread_t other;
    odd.extra = 1;
    *even.y = 0;
    if (pthread_create(&other, NULL, add_half, &odd) != 0)
        return 1;
    add_half(&even);
    return pthread_join(other, NULL);
}

static void *map_later(void *argument)
{
    work w = *(work *)argument;
    free(argument);
    usleep((useconds_t)w.extra);
    LOOP(map, w.n, w);
    return NULL;
}

static int start_helper(lks_problem *p, float microseconds)
{
    work *w = malloc(sizeof *w);
    pthread_t helper;
    if (!w)
        return 1;
    *w = vector_work(p);
    w->extra = microseconds;
    return pthread_create(&helper, NULL, map_later, w) || pthread_detach(helper);
}

static int run_unjoined(lks_problem *p)
{
    return start_helper(p, 300);
}

static int run_unjoined_and_slow(lks_problem *p)
{
    return start_helper(p, 30000);
}
