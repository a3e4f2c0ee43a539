/* Prints a command's peak memory. A child's peak starts from its parent's, so Python is too large to be the parent. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int status;
    struct rusage usage;
    if (argc < 2) return 2;
    if (!fork()) _exit(execv(argv[1], argv + 1));
    if (wait4(-1, &status, 0, &usage) < 0) return 2;
    fprintf(stderr, "%ld\n", usage.ru_maxrss);
    return status != 0;
}
