/* Runs a program and reports on it: stopwatch DESCRIPTOR EXECUTABLE ARG0 ARG...
 *
 * A process inherits its parent's peak memory, so only a parent as small as this one can measure it.
 * The report is one line: errno from exec, seconds, peak bytes, CPU seconds, times preempted, the main
 * thread's CPU seconds, and the seconds for which that thread and this one were ready but had no core.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define RSS_UNIT 1
#else
#define RSS_UNIT 1024
#endif

typedef struct {
  double running, waiting;
} Schedule;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double seconds_of(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec * 1e-6; }

/* All zero where the system keeps no such account. */
static Schedule schedule_of(pid_t process) {
  char path[64];
  double running = 0, waiting = 0;
  snprintf(path, sizeof path, "/proc/%d/schedstat", (int)process);
  FILE *file = fopen(path, "r");
  if (file) {
    if (fscanf(file, "%lf %lf", &running, &waiting) != 2) running = waiting = 0;
    fclose(file);
  }
  return (Schedule){running * 1e-9, waiting * 1e-9};
}

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  int report = atoi(argv[1]);
  fcntl(report, F_SETFD, FD_CLOEXEC);

  double waited = schedule_of(getpid()).waiting, start = now();
  pid_t child = fork();
  if (child == 0) execvp(argv[2], argv + 3);
  if (child <= 0) {
    dprintf(report, "%d 0 0 0 0 0 0\n", errno);
    _exit(127);
  }
  siginfo_t ending;
  while (waitid(P_PID, (id_t)child, &ending, WEXITED | WNOWAIT) && errno == EINTR) {
  }
  double seconds = now() - start;
  waited = schedule_of(getpid()).waiting - waited;
  Schedule schedule = schedule_of(child);

  int status;
  struct rusage usage;
  wait4(child, &status, 0, &usage);
  double cpu = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  dprintf(report, "0 %.7f %.0f %.6f %ld %.7f %.7f\n", seconds, (double)usage.ru_maxrss * RSS_UNIT, cpu,
          usage.ru_nivcsw, schedule.running, schedule.waiting + waited);
  if (WIFSIGNALED(status)) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  return WEXITSTATUS(status);
}
