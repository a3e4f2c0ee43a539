/* Process.run. Like the functions of files.c, it gives an errno or 0. The exit status is left in `file_answer`. */

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

static struct {
    char **words;
    size_t count;
    int has_nul;
    struct { char *bytes; size_t length; } output[2];
} child;

static u32 process_add_argument(void) {
    size_t length = text_encode();
    child.has_nul |= strlen(text.bytes) != length;
    child.words = resized(child.words, (child.count + 2) * sizeof *child.words);
    child.words[child.count++] = memcpy(resized(NULL, length + 1), text.bytes, length + 1);
    child.words[child.count] = NULL;
    return 0;
}

static u32 process_add_output(u32 stream) {
    if (child.output[stream].length) text_decode(child.output[stream].bytes, child.output[stream].length);
    return child.output[stream].length = 0, 0;
}

/* Reads both streams to their ends, and then waits for the exit. */
static int collect(pid_t process, struct pollfd streams[2], u32 most, u64 deadline) {
    for (int status;;) {
        int is_open = streams[0].fd >= 0 || streams[1].fd >= 0;
        if (!is_open && waitpid(process, &status, WNOHANG) == process) {
            file_answer = (u32)(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
            return 0;
        }
        if (milliseconds_now() >= deadline) return ETIMEDOUT;
        if (poll(streams, 2, is_open ? 10 : 1) <= 0) continue;
        for (int stream = 0; stream < 2; stream++) {
            if (!streams[stream].revents) continue;
            char chunk[16384];
            ssize_t got = read(streams[stream].fd, chunk, sizeof chunk);
            if (got == 0) streams[stream].fd = -1;
            if (got <= 0) continue;
            if (child.output[0].length + child.output[1].length + (size_t)got > most) return EFBIG;
            typeof(*child.output) *output = &child.output[stream];
            output->bytes = resized(output->bytes, output->length + (size_t)got);
            memcpy(output->bytes + output->length, chunk, (size_t)got);
            output->length += (size_t)got;
        }
    }
}

static int run_child(int input, u32 most, u32 milliseconds) {
    int pipes[2][2];
    if (pipe(pipes[0]) || pipe(pipes[1])) fail("cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    for (int stream = 0; stream < 2; stream++) {
        posix_spawn_file_actions_adddup2(&actions, pipes[stream][1], STDOUT_FILENO + stream);
        fcntl(pipes[stream][0], F_SETFD, FD_CLOEXEC), fcntl(pipes[stream][1], F_SETFD, FD_CLOEXEC);
    }
    pid_t process;
    int error = posix_spawnp(&process, child.words[0], &actions, NULL, child.words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(pipes[0][1]), close(pipes[1][1]);
    struct pollfd streams[2] = {{pipes[0][0], POLLIN, 0}, {pipes[1][0], POLLIN, 0}};
    if (!error && (error = collect(process, streams, most, milliseconds_now() + milliseconds)))
        kill(process, SIGKILL), waitpid(process, NULL, 0);
    close(pipes[0][0]), close(pipes[1][0]);
    return error;
}

/* The input goes through a file, so a program that does not read it can neither block nor break a pipe. */
static u32 process_run(u32 most, u32 milliseconds) {
    size_t length = text_encode();
    FILE *input = tmpfile();
    int error = !input || fwrite(text.bytes, 1, length, input) != length || fseek(input, 0, SEEK_SET) ? errno : 0;
    if (!error) error = child.has_nul || !most || !milliseconds ? EINVAL : run_child(fileno(input), most, milliseconds);
    if (input) fclose(input);
    while (child.count) free(child.words[--child.count]);
    child.has_nul = 0;
    return (u32)error;
}
