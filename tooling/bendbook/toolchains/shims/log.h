/* The log that a shim keeps for toolchains/launches.py: a line for each launch, and lines of seconds in kernels. */
#include <stdio.h>
#include <stdlib.h>

#define MOST_TIMED_LAUNCHES 65536 /* beyond these, a run has no device time */

static FILE *launch_log;

/* Only the first is flushed. The rest can wait, and cost the program's time nothing. */
static void log_launch(const char *kind, const char *device) {
    const char *path = launch_log ? NULL : getenv("BENDBOOK_LAUNCH_LOG");
    if (!launch_log && !(path && (launch_log = fopen(path, "a")))) return;
    fprintf(launch_log, "%s %s\n", kind, device);
    if (path) fflush(launch_log);
}

/* They count only if all the launches are accounted for. */
static void log_seconds(long launches, double seconds) {
    if (!launch_log) return;
    fprintf(launch_log, "ns: %ld %lld\n", launches, (long long)(seconds * 1e9));
    fflush(launch_log);
}
