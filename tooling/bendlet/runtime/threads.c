/* Threads, by work stealing with lazy splitting.
 *
 * A thread keeps only a few tasks on offer. While it has that many, its parallel lets are plain calls and cost
 * one comparison. The offers that it holds are the oldest forks, which are the largest, and when a thief takes
 * one, the next fork makes up the number. */

#define OFFERS 3
#define SPINS_BEFORE_SLEEP 400
#define SIGNAL_STACK_BYTES (64 << 10)
#define GUARD_BYTES (1 << 20)

typedef struct Task {
    void (*run)(struct Task *);
    struct Task *older, *newer;
    int stolen;
    atomic_int done;
} Task;

typedef struct {
    _Alignas(128) pthread_mutex_t lock;
    Task *oldest, *newest;
    atomic_int *_Atomic room;
} Worker;

static Worker workers[MAX_THREADS];
static _Thread_local Worker *this_worker;
static _Thread_local atomic_int room_for_offers;

static atomic_int sleepers;
static pthread_mutex_t sleep_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t something_happened = PTHREAD_COND_INITIALIZER;

/* The atomic read also keeps the C compiler from merging two equal calls of a function that forks. */
INLINE int should_offer(void) { return UNLIKELY(atomic_load_explicit(&room_for_offers, memory_order_relaxed) > 0); }

static void on_memory_fault(int signal_number) {
    static const char message[] = "bend: memory fault (machine stack overflow?)\n";
    (void)signal_number;
    claim_exit();
    if (write(STDERR_FILENO, message, sizeof message - 1) < 0) _exit(1);
    stop(1);
}

/* A full stack has no room to run the handler of its own overflow, so each thread gets a second one. */
static void become_worker(Worker *worker) {
    static _Thread_local _Alignas(64) char signal_stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    this_worker = worker;
    room_for_offers = options.threads > 1 ? OFFERS : 0;
    worker->room = &room_for_offers;
}

static void catch_stack_overflow(void) {
    struct sigaction action = {.sa_handler = on_memory_fault, .sa_flags = SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}

/* A stack is only reserved: its pages cost nothing until they are used. If the system refuses, ask for half. */
static void start_thread(void *(*run)(void *), Worker *worker) {
    for (size_t bytes = options.stack_bytes; bytes >= GUARD_BYTES; bytes /= 2) {
        pthread_t thread;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        pthread_attr_setguardsize(&attributes, GUARD_BYTES);
        pthread_attr_setstacksize(&attributes, bytes & ~(size_t)(GUARD_BYTES - 1));
        int error = pthread_create(&thread, &attributes, run, worker);
        pthread_attr_destroy(&attributes);
        if (!error) return;
    }
    fail("out of memory: no room for a thread's stack");
}

static void wake_sleepers(void) {
    if (!sleepers) return;
    pthread_mutex_lock(&sleep_lock);
    pthread_cond_broadcast(&something_happened);
    pthread_mutex_unlock(&sleep_lock);
}

/* The caller holds the worker's lock. */
static void withdraw(Worker *worker, Task *task) {
    *(task->older ? &task->older->newer : &worker->oldest) = task->newer;
    *(task->newer ? &task->newer->older : &worker->newest) = task->older;
    ++*worker->room;
}

static Worker *find_victim(void) {
    for (int step = 1; step < options.threads; step++) {
        Worker *worker = &workers[(this_worker - workers + step) % options.threads];
        atomic_int *room = worker->room;
        if (room && *room < OFFERS) return worker;
    }
    return NULL;
}

static void steal_from(Worker *victim) {
    pthread_mutex_lock(&victim->lock);
    Task *task = victim->oldest;
    if (task) {
        task->stolen = 1;
        withdraw(victim, task);
    }
    pthread_mutex_unlock(&victim->lock);
    if (!task) return;
    task->run(task);
    task->done = 1;
    wake_sleepers();
}

static void help_until(atomic_int *done) {
    for (int spins = 0; !*done; spins++) {
        Worker *victim = find_victim();
        if (victim) {
            steal_from(victim);
            spins = 0;
        } else if (spins < SPINS_BEFORE_SLEEP) {
            sched_yield();
        } else {
            pthread_mutex_lock(&sleep_lock);
            sleepers++;
            if (!*done && !find_victim()) pthread_cond_wait(&something_happened, &sleep_lock);
            sleepers--;
            pthread_mutex_unlock(&sleep_lock);
            spins = 0;
        }
    }
}

static void *run_helper(void *worker) {
    static atomic_int never;
    become_worker(worker);
    help_until(&never);
    return NULL;
}

static void start_helpers(void) {
    for (int index = 1; index < options.threads; index++) start_thread(run_helper, &workers[index]);
}

OUT_OF_LINE void offer(Task *task) {
    static pthread_once_t helpers_started = PTHREAD_ONCE_INIT;
    pthread_once(&helpers_started, start_helpers);
    Worker *worker = this_worker;
    pthread_mutex_lock(&worker->lock);
    task->older = worker->newest;
    *(task->older ? &task->older->newer : &worker->oldest) = task;
    worker->newest = task;
    room_for_offers--;
    pthread_mutex_unlock(&worker->lock);
    wake_sleepers();
}

/* Runs an offered task here, or if a thief has it, does other work until it is done. */
OUT_OF_LINE void finish(Task *task) {
    pthread_mutex_lock(&this_worker->lock);
    int stolen = task->stolen;
    if (!stolen) withdraw(this_worker, task);
    pthread_mutex_unlock(&this_worker->lock);
    if (stolen) help_until(&task->done);
    else task->run(task);
}
