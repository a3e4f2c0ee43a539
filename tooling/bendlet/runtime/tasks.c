/* The event loop's queues. The loop itself is in base/tasks.bend, and runs on the main thread.
 * A task is ready, or running, or waits for a time, for a channel, or for whichever comes first. */

#define PICKS_BETWEEN_CLOCKS 64

typedef struct Link { struct Link *before, *after; struct Job *job; } Link;

typedef struct Job {
    Link queued, timed;
    u64 rest, parcel, deadline;
    enum { PASSED, CLOSED, TIMED_OUT } outcome;
} Job;

static Link ready = {&ready, &ready, NULL}, timers = {&timers, &timers, NULL};
static Job *running;
static u64 jobs_alive;

static void link_after(Link *place, Link *link) {
    link->before = place, link->after = place->after;
    place->after = link->after->before = link;
}

static void cut_out(Link *link) {
    link->before->after = link->after, link->after->before = link->before;
    link->before = link->after = link;
}

static void wake(Job *job, int outcome) {
    cut_out(&job->queued), cut_out(&job->timed);
    job->outcome = outcome;
    link_after(ready.before, &job->queued);
}

static u32 task_start(u64 rest) {
    Job *job = resized(NULL, sizeof *job);
    *job = (Job){{&job->queued, &job->queued, job}, {&job->timed, &job->timed, job}, rest, 0, 0, PASSED};
    jobs_alive++;
    wake(job, PASSED);
    return 0;
}

static u32 task_keep(u64 rest) { return running->rest = rest, 0; }

static u32 task_end(void) { return free(running), jobs_alive--, 0; }

static u64 nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (u64)now.tv_sec * 1000000000 + (u64)now.tv_nsec;
}

OUT_OF_LINE u32 task_sleep(u64 milliseconds) {
    running->deadline = nanoseconds_now() + milliseconds * 1000000;
    Link *place = timers.before;
    while (place->job && place->job->deadline > running->deadline) place = place->before;
    link_after(place, &running->timed);
    return 0;
}

/* Gives the rest of the next task, or 0 once all have ended. */
static u64 task_next(void) {
    static u32 picks;
    int looks = ++picks % PICKS_BETWEEN_CLOCKS == 0;
    for (; timers.after->job && (looks || !ready.after->job); looks = 0) {
        u64 now = nanoseconds_now();
        while (timers.after->job && timers.after->job->deadline <= now) wake(timers.after->job, TIMED_OUT);
        if (ready.after->job) break;
        u64 left = timers.after->job->deadline - now;
        nanosleep(&(struct timespec){(time_t)(left / 1000000000), (long)(left % 1000000000)}, NULL);
    }
    if (!(running = ready.after->job)) {
        if (jobs_alive) fail("deadlock: every computation waits on a channel");
        return 0;
    }
    cut_out(&running->queued);
    return running->rest;
}
