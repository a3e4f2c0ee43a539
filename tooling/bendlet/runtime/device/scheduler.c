/* Runs ! calls on a device, through any driver.
 *
 * Tasks lie in one array, level after level of the fork tree. The host launches the deepest level until all its
 * tasks have stopped. If they spawned tasks, those are the next level; if not, the one above is launched again. */

#define MAX_LEVELS 64
#define SPLITTING_PASSES 1024 /* after this many short passes, tasks are left unsplit until one uses its budget */
#define WORTHWHILE_WIDTH 1024 /* the count also starts again after a fork of the root that got this wide */
#define LAUNCH_SECONDS 0.05   /* the budget of steps is steered towards this */
#define BUDGET_RANGE 8        /* but never to more than this many times the first */
#define MAX_DEVICE_BYTES ((u64)UINT32_MAX * 4)

typedef struct {
    u32 width; /* a level this wide splits no further */
    u32 first_budget;
} Tuning;

static const Tuning gpu_tuning = {1u << 18, 1u << 20}, cpu_tuning = {1u << 14, 1u << 26};

static struct {
    const Driver *driver;
    Tuning tuning;
    u32 items, capacity;
    Control control; /* the host's copy */
    pthread_mutex_t lock;
} device = {.lock = PTHREAD_MUTEX_INITIALIZER};

static DeviceSize open_driver(void) {
    const char *choice = options.device_choice, *no_cuda = NULL, *no_opencl = NULL;
    DeviceSize size;
    if (!strcmp(choice, "on") || !strcmp(choice, "cuda")) {
        device.driver = &cuda_driver;
        device_log.driver = "CUDA";
        if (!(no_cuda = cuda_driver.open(&size))) return size;
    }
    if (strcmp(choice, "cuda")) {
        device.driver = &opencl_driver;
        device_log.driver = "OpenCL";
        if (!(no_opencl = opencl_driver.open(&size))) return size;
    }
    device_log.driver = NULL;
    fail("--gpu %s, but this binary found no %s device (%s%s%s)", choice, options.device == DEVICE_GPU ? "GPU" : "OpenCL CPU",
         no_cuda ? no_cuda : "", no_cuda && no_opencl ? "; " : "", no_opencl ? no_opencl : "");
}

static u64 smaller(u64 a, u64 b) { return a < b ? a : b; }

/* Shares out the buffer. In little memory there are fewer work-items and narrower levels. */
static void lay_out(u64 words) {
    Control *control = &device.control;
    u64 warp = options.device == DEVICE_GPU ? 1 << WARP_SHIFT : 1;
    while (device.items > 1 && (u64)device.items * (RECORD_WORDS + FIRST_STACK_WORDS) > words / 8) device.items /= 2;
    while (device.tuning.width > 1 && (u64)4 * device.tuning.width * TASK_WORDS > words / 8) device.tuning.width /= 2;
    device.capacity = 4 * device.tuning.width;
    u64 at = WORDS(Control);
    for (u32 size = 0; size < SIZE_CLASSES; size++) {
        /* Every batch might be ready, and be taken and given again, in one launch. */
        u32 capacity = (u32)(2 * (4 * words / (batch_cells(size) * class_bytes(size))) + 1);
        control->rings[size] = (Ring){.at = (u32)at, .capacity = capacity};
        at += capacity;
    }
    control->records_at = (u32)(at = (at + 31) / 32 * 32);
    control->stacks_at = (u32)(at += (u64)device.items * RECORD_WORDS);
    control->tasks_at = (u32)(at += (device.items + warp - 1) / warp * warp * FIRST_STACK_WORDS);
    control->heap_at = (u32)(at = (at + (u64)device.capacity * TASK_WORDS + 31) / 32 * 32);
    if (at + BLOCK_BYTES > words) fail("out of memory: %llu MB of the device's are too few", (unsigned long long)words >> 18);
    control->heap_blocks = (u32)((words - at) * 4 / BLOCK_BYTES);
    control->held_back_limit = (u32)smaller((words - at) / 2 / device.items, 1 << 20);
}

static void open_device(void) {
    DeviceSize size = open_driver();
    device.tuning = options.device == DEVICE_GPU ? gpu_tuning : cpu_tuning;
    device.items = (u32)smaller(size.items, device.tuning.width);
    u64 bytes = options.device_bytes ? options.device_bytes : smaller(size.memory_bytes, options.heap_bytes);
    bytes = smaller(bytes, MAX_DEVICE_BYTES);
    lay_out(bytes / 4);
    device.control.stack_limit = options.device_stack_words;
    device.control.budget = device.tuning.first_budget;
    device.driver->allocate(bytes);
}

static _Noreturn void device_heap_is_full(void) {
    fail("out of memory: the heap on the device is full at %llu MB (+RTS --gpu SIZE sets a GPU's, and --heap limits it)",
         (unsigned long long)device.control.heap_blocks * BLOCK_BYTES >> 20);
}

static void require_no_fault(void) {
    switch (device.control.fault) {
    case FAULT_NAT: nat_overflow();
    case FAULT_HEAP: device_heap_is_full();
    case FAULT_ARRAY_DEPTH: array_too_deep();
    case FAULT_STOP: fail_stop();
    case FAULT_STACK:
        fail("device stack overflow: a recursion needs more than %u words (+RTS --gpu-stack sets this)",
             options.device_stack_words);
    }
    if (device.control.ended != device.control.items)
        fail("device fault: a launch was lost; %u of its %u work-items ran", device.control.ended, device.control.items);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A step's cost depends on the device, the program and how many work-items are busy, so it is measured. */
static void steer_budget(double seconds) {
    u32 *budget = &device.control.budget, first = device.tuning.first_budget;
    if (seconds < LAUNCH_SECONDS / 2 && *budget < first * BUDGET_RANGE) *budget *= 2;
    for (; seconds > LAUNCH_SECONDS * 2 && *budget > first / 1024; seconds /= 2) *budget /= 2;
}

static void advance_rings(void) {
    for (Ring *ring = device.control.rings; ring < device.control.rings + SIZE_CLASSES; ring++) {
        u32 taken = (u32)smaller(ring->taken, ring->ready);
        ring->first = (ring->first + taken) % ring->capacity;
        ring->ready += ring->given - taken;
        ring->taken = ring->given = 0;
    }
}

static void launch(void) {
    Control *control = &device.control;
    control->paused = control->out_of_steps = control->ended = 0;
    device.driver->write(0, control, sizeof *control);
    double start = seconds_now();
    device.driver->launch(control->items);
    double seconds = seconds_now() - start;
    device.driver->read(0, control, sizeof *control);
    device_log.kernel_seconds += seconds;
    device_log.launches++;
    if (options.device_trace)
        fprintf(stderr, "bend: gpu-trace tasks=%u items=%u paused=%u budget=%u seconds=%.6f\n",
                control->next_level - control->level, control->items, control->paused, control->budget, seconds);
    require_no_fault();
    if (control->prepared < control->items) control->prepared = control->items;
    control->claimed = (u32)smaller(control->claimed, control->next_level - control->level);
    if (control->out_of_steps) steer_budget(seconds);
    advance_rings();
}

static void run_levels(void) {
    Control *control = &device.control;
    u32 starts[MAX_LEVELS + 1] = {1, 2}, short_passes = 0, widest = 0;
    for (int depth = 0; depth >= 0;) {
        u32 end = starts[depth + 1], count = end - starts[depth];
        int has_room = count < device.tuning.width && depth + 1 < MAX_LEVELS
                       && (u64)count * WIDEST_FORK <= device.capacity - end;
        short_passes = depth == 0 && widest >= WORTHWHILE_WIDTH ? 0 : short_passes + 1;
        if (depth == 0 || count > widest) widest = count;
        control->level = starts[depth];
        control->next_level = end;
        control->items = (u32)smaller(count, device.items);
        control->claimed = control->spawned = 0;
        do {
            control->may_split = has_room && short_passes < SPLITTING_PASSES;
            launch();
            if (control->out_of_steps) short_passes = 0;
        } while (control->paused);
        if (control->spawned) starts[++depth + 1] = end + control->spawned;
        else depth--;
    }
}

/* Runs one call on an empty heap, but for the `image_bytes` of its arguments. `stack` holds its first stack, and
 * then its result. Task 0 is only the place for that result. The caller holds the lock. */
static void run_on_device(u32 *stack, u32 height, u32 result_words, u64 image_bytes) {
    Control *control = &device.control;
    control->prepared = 0;
    control->used_blocks = (u32)((image_bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
    for (u32 size = 0; size < SIZE_CLASSES; size++) control->rings[size].ready = 0;
    u32 root[TASK_WORDS] = {[TASK_HEIGHT] = height, [TASK_DESTINATION] = control->tasks_at};
    memcpy(root + TASK_STACK, stack, height * sizeof *stack);
    device.driver->write((u64)control->tasks_at * 4 + sizeof root, root, sizeof root);
    run_levels();
    device.driver->read((u64)control->tasks_at * 4, stack, result_words * 4);
}
