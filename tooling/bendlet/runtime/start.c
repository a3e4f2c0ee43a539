/* The start of a run: read the options, open the device if one is asked for, and run main on a large stack. */

static const char usage[] =
    "usage: program [+RTS options -RTS] [--RTS] [arguments]\n"
    "Options are read from $BENDRTS first; the last setting wins.\n"
    "  --threads N              threads to use (default: the CPUs that this process may use)\n"
    "  --gpu on|off|cpu-device  run ! calls on a GPU, on the threads (default), or on an OpenCL CPU device\n"
    "  --gpu cuda|opencl        the same as on, through this driver alone\n"
    "  --gpu simd               run ! calls in lockstep on the threads' vector units\n"
    "  --simd SET               with --gpu simd: avx512, avx2, sse2 or neon (default: the widest here)\n"
    "  --gpu SIZE               the same as on, with this much of the GPU's memory (default: a quarter)\n"
    "  --gpu-report             at exit, report the device, the kernel launches and their time on stderr\n"
    "  --gpu-trace              report each launch on stderr, with its time\n"
    "  --gpu-stack WORDS        the deepest stack of one work-item, in 32-bit words (default: 16777216)\n"
    "  --heap SIZE              the most heap to use, such as 512MB or 4GB (default: 7/8 of the memory)\n"
    "  --stack SIZE             the stack of each thread (default: 2GB)\n";

/* Reads up to two numbers from a cgroup file, and says how many it found. */
static int read_cgroup(const char *path, unsigned long long *first, unsigned long long *second) {
    FILE *file = fopen(path, "r");
    if (!file) return 0;
    int found = fscanf(file, "%llu %llu", first, second);
    fclose(file);
    return found;
}

static int available_cpus(void) {
    unsigned long long count = (unsigned long long)sysconf(_SC_NPROCESSORS_ONLN), quota, period;
#ifdef __linux__
    cpu_set_t allowed;
    if (!sched_getaffinity(0, sizeof allowed, &allowed)) count = (unsigned long long)CPU_COUNT(&allowed);
#endif
    if (read_cgroup("/sys/fs/cgroup/cpu.max", &quota, &period) == 2 && period && quota < count * period)
        count = (quota + period - 1) / period;
    return count < 1 ? 1 : count > MAX_THREADS ? MAX_THREADS : (int)count;
}

static size_t available_memory(void) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    unsigned long long limit, unused;
    return read_cgroup("/sys/fs/cgroup/memory.max", &limit, &unused) == 1 && limit < bytes ? limit : bytes;
}

/* These two give zero for anything malformed. */
static unsigned long parse_count(const char *word) {
    return word[strspn(word, "0123456789")] ? 0 : strtoul(word, NULL, 10);
}

static size_t parse_size(const char *word) {
    char *unit;
    double amount = strtod(word, &unit);
    double megabytes = amount * (!strcmp(unit, "GB") ? 1024 : !strcmp(unit, "MB"));
    return megabytes >= 1 && megabytes < 1e12 ? (size_t)megabytes << 20 : 0;
}

static void choose_device(const char *word) {
    static const struct { const char *word; DeviceKind kind; } choices[] = {
        {"on", DEVICE_GPU}, {"cuda", DEVICE_GPU}, {"opencl", DEVICE_GPU}, {"cpu-device", DEVICE_CPU}, {"off", DEVICE_NONE},
        {"simd", DEVICE_SIMD},
    };
    if (parse_size(word)) {
        options.device_bytes = parse_size(word);
        word = "on";
    }
    for (size_t index = 0; index < sizeof choices / sizeof *choices; index++) {
        if (strcmp(word, choices[index].word)) continue;
        options.device = choices[index].kind;
        options.device_choice = choices[index].word;
        return;
    }
    fail("expected on, off, cuda, opencl, cpu-device, simd or a size like 4GB after --gpu");
}

/* Applies one option, and says whether it took `value` too. */
static int apply_option(const char *option, const char *value) {
    if (!strcmp(option, "--threads")) {
        unsigned long count = parse_count(value);
        if (!count) fail("expected a thread count of 1 or more after --threads");
        options.threads = count > MAX_THREADS ? MAX_THREADS : (int)count;
    } else if (!strcmp(option, "--gpu")) {
        choose_device(value);
    } else if (!strcmp(option, "--simd")) {
        if (strcmp(value, "avx512") && strcmp(value, "avx2") && strcmp(value, "sse2") && strcmp(value, "neon"))
            fail("expected avx512, avx2, sse2 or neon after --simd");
        strcpy(options.simd_choice, value);
    } else if (!strcmp(option, "--gpu-stack")) {
        unsigned long words = parse_count(value);
        if (words < 1 || words > MAX_DEVICE_STACK)
            fail("expected a number of words from 1 to %u after --gpu-stack", MAX_DEVICE_STACK);
        options.device_stack_words = (u32)words;
    } else if (!strcmp(option, "--heap") || !strcmp(option, "--stack")) {
        size_t bytes = parse_size(value);
        if (!bytes) fail("expected a size like 512MB or 4GB after %s", option);
        *(!strcmp(option, "--heap") ? &options.heap_bytes : &options.stack_bytes) = bytes;
    } else if (!strcmp(option, "--gpu-report")) {
        options.device_report = 1;
        return 0;
    } else if (!strcmp(option, "--gpu-trace")) {
        options.device_trace = 1;
        return 0;
    } else if (!strcmp(option, "--help")) {
        fputs(usage, stdout);
        exit(0);
    } else if (!strcmp(option, "--gpu-build")) {
        exit(0); /* the first run on a device compiles the kernel and caches it */
    } else {
        fail("unknown runtime option %s", option);
    }
    return 1;
}

static void read_environment(void) {
    const char *setting = getenv("BENDRTS"), *blanks = " \t\r\n";
    if (!setting) return;
    char *words = strcpy(resized(NULL, strlen(setting) + 1), setting);
    for (char *option = strtok(words, blanks); option;) {
        char *next = strtok(NULL, blanks);
        option = apply_option(option, next ? next : "") ? strtok(NULL, blanks) : next;
    }
    free(words);
}

/* Takes the run time's options out of argv, and leaves the program's arguments. */
static void read_arguments(int argc, char **argv) {
    int is_ours = 0, all_theirs = 0, kept = argc > 0;
    for (int index = 1; index < argc; index++) {
        const char *word = argv[index];
        if (all_theirs) argv[kept++] = argv[index];
        else if (!strcmp(word, "--RTS")) all_theirs = 1;
        else if (!strcmp(word, "+RTS")) is_ours = 1;
        else if (is_ours && !strcmp(word, "-RTS")) is_ours = 0;
        else if (is_ours) index += apply_option(word, index + 1 < argc ? argv[index + 1] : "");
        else argv[kept++] = argv[index];
    }
    options.arguments = argv;
    options.argument_count = kept;
}

static void *run_program(void *worker) {
#if defined(BEND_NO_SIMD)
    if (options.device == DEVICE_SIMD) {
        fputs("bend: unsupported in lockstep: " BEND_NO_SIMD "\n", stderr);
        stop(EXIT_UNSUPPORTED);
    }
#elif BANGS
    if (options.device == DEVICE_SIMD) open_lockstep();
#endif
#if defined(BEND_NO_DEVICE)
    if (options.device) {
        fputs("bend: unsupported on the device: " BEND_NO_DEVICE "\n", stderr);
        stop(EXIT_UNSUPPORTED);
    }
#elif BANGS
    if (options.device && options.device != DEVICE_SIMD) open_device();
#endif
    become_worker(worker);
    catch_stack_overflow(); /* after the driver has loaded, since drivers set handlers of their own */
    run_main();
    report_device();
    exit(0);
}

int main(int argc, char **argv) {
    options.threads = available_cpus();
    options.heap_bytes = available_memory() / 8 * 7;
    read_environment();
    read_arguments(argc, argv);
    for (int index = 0; index < options.threads; index++) pthread_mutex_init(&workers[index].lock, NULL);
    start_thread(run_program, &workers[0]);
    for (;;) pause();
}
