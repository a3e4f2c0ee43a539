/* The program's side of `--gpu simd`. The first such run compiles the lockstep code for this processor, and caches it.
 * So the program itself needs no vector unit, and takes no longer to build. */

#include <spawn.h>
#include <sys/wait.h>

#define MOST_WORDS 64

extern char **environ;

static const LockstepLibrary *lockstep;
static Crew crews[MAX_THREADS];

static Crew *own_crew(void) {
    Crew *crew = &crews[this_worker - workers];
    crew->room = &room_for_offers;
    return crew;
}

typedef struct { Task task; void (*run)(void *), *item; } ItemTask;

static void run_item(Task *task) { ((ItemTask *)task)->run(((ItemTask *)task)->item); }

static void together(void (*run)(void *), void *items, size_t item_bytes, int count) {
    ItemTask tasks[count];
    for (int index = count - 1; index > 0; index--) {
        tasks[index] = (ItemTask){{.run = run_item}, run, (char *)items + index * item_bytes};
        offer(&tasks[index].task);
    }
    run(items);
    for (int index = 1; index < count; index++) finish(&tasks[index].task);
}

static void lockstep_overflow(void) { nat_overflow(); }

static void report_lanes(void) {
    u64 steps = 0, useful = 0;
    for (Crew *crew = crews; crew < crews + options.threads; crew++) steps += crew->steps, useful += crew->useful;
    fprintf(stderr, "bend: gpu-report lanes=%d useful=%.4f\n", lockstep->lanes, steps ? (double)useful / (double)steps : 1.0 / lockstep->lanes);
}

typedef struct { const char *choice, *name, *flags; int is_here; } InstructionSet;

static InstructionSet choose_instructions(void) {
    const InstructionSet widest_first[] = {
#if defined(__x86_64__)
        {"avx512", "AVX-512", "-mavx512dq -mavx512vl -mpopcnt -mprefer-vector-width=512",
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")},
        {"avx2", "AVX2", "-mavx2 -mpopcnt", __builtin_cpu_supports("avx2")},
        {"sse2", "SSE2", "", 1},
#elif defined(__aarch64__)
        {"neon", "NEON", "", 1},
#else
        {"generic", "generic vectors", "", 1},
#endif
    };
    for (size_t index = 0; index < sizeof widest_first / sizeof *widest_first; index++) {
        InstructionSet set = widest_first[index];
        if (set.is_here && (!*options.simd_choice || !strcmp(options.simd_choice, set.choice))) return set;
    }
    fail("--gpu simd, but this binary found no SIMD device (this processor has no %s)", options.simd_choice);
}

/* The library is made in a folder of its own, so that no other run sees half of it. */
static void compile_lockstep(const char *flags, char *source, char *library) {
    FILE *file = fopen(source, "w");
    if (!file || fputs(lockstep_source, file) < 0 || fclose(file)) fail("cannot write %s: %s", source, strerror(errno));
    const char *compiler = getenv("CC");
    char line[PATH_BYTES], *words[MOST_WORDS + 4], *rest;
    snprintf(line, sizeof line, "%s -std=gnu11 -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-trapping-math -w -fPIC -shared %s",
             compiler && compiler[strspn(compiler, " \t")] ? compiler : "cc", flags);
    int count = 0, status = 0;
    for (char *word = strtok_r(line, " \t", &rest); word && count < MOST_WORDS - 1; word = strtok_r(NULL, " \t", &rest)) words[count++] = word;
    memcpy(words + count, (char *[]){source, "-o", library, "-lm", NULL}, 5 * sizeof *words);
    pid_t child;
    int error = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
    while (!error && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    unlink(source);
    if (!error && !status) return;
    *strrchr(source, '/') = 0;
    rmdir(source);
    if (error) fail("--gpu simd, but this binary found no SIMD device (its first run needs the C compiler %s)", words[0]);
    fail("%s could not build the lockstep code", words[0]);
}

static void *build_lockstep(const char *flags, const char *cached) {
    char folder[PATH_BYTES - 16], source[PATH_BYTES], library[PATH_BYTES];
    const char *temporary = getenv("TMPDIR");
    if (!cached || snprintf(folder, sizeof folder, "%s.XXXXXX", cached) >= (int)sizeof folder || !mkdtemp(folder)) {
        snprintf(folder, sizeof folder, "%s/bendlet.XXXXXX", temporary && *temporary ? temporary : "/tmp");
        if (!mkdtemp(folder)) fail("cannot make %s: %s", folder, strerror(errno));
    }
    snprintf(source, sizeof source, "%s/lockstep.c", folder);
    snprintf(library, sizeof library, "%s/lockstep.so", folder);
    compile_lockstep(flags, source, library);
    void *opened = dlopen(library, RTLD_NOW);
    if (!opened || !cached || rename(library, cached)) unlink(library);
    rmdir(folder);
    if (!opened) fail("cannot load the lockstep code: %s", dlerror());
    return opened;
}

static void open_lockstep(void) {
    static const LockstepHost host = {own_crew, together, lockstep_overflow};
    InstructionSet set = choose_instructions();
    char name[128], path[PATH_BYTES];
    snprintf(name, sizeof name, LOCKSTEP_DIGEST "-%s.so", set.choice);
    const char *cached = cache_path(path, name) ? path : NULL;
    void *library = cached ? dlopen(cached, RTLD_NOW) : NULL;
    if (!library) library = build_lockstep(set.flags, cached);
    lockstep = ((const LockstepLibrary *(*)(const LockstepHost *))dlsym(library, "open_library"))(&host);
    snprintf(device_log.name, sizeof device_log.name, "%s", set.name);
    device_log.report_lanes = report_lanes;
}

static void run_in_lockstep(int root, const u64 *arguments, u64 *result) {
    device_log.launches++;
    lockstep->enter(root, arguments, result);
}
