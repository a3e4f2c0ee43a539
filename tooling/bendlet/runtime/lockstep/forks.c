/* Parallel lets, which are what fills the lanes.
 *
 * A ! call starts on one lane. Where the calls of a fork go to one function, and their active lanes fit into fewer
 * vectors, they are packed side by side. So the first levels of a fork tree fill the vector, each lane then walks a
 * subtree of its own, and lanes that an uneven tree leaves idle are filled again. Full vectors go to other threads. */

static const LockstepHost *host;

static _Noreturn u64 nat_overflow(void) {
    host->nat_overflow();
    __builtin_unreachable();
}

typedef struct {
    Wide mask;
    void (*enter)(Crew *, Wide mask, const u64 *uniform, const Wide *varying, Wide *result);
    const u64 *uniform;
    Wide *varying, *result;
    int varying_words, result_words;
} Call;

#define COUNT(mask, cost) (steps += (cost) * LANES, useful += (cost) * active(mask))

INLINE int has_room(Crew *crew) { return atomic_load_explicit(crew->room, memory_order_relaxed) > 0; }

/* `alike` is the most calls of the fork that go to one function. */
INLINE int should_spread(Crew *crew, Wide mask, u32 alike) {
    return UNLIKELY(active(mask) * alike <= (alike - 1) * LANES || has_room(crew));
}

static void run_call(void *item) {
    Call *call = item;
    call->enter(host->crew(), call->mask, call->uniform, call->varying, call->result);
}

/* Moves arguments into the packed calls, or results back out of them. */
static void exchange(Call *calls, int alike, Call *packed, int are_results) {
    int item = 0;
    ACTIVE_LANES(lane, calls->mask) {
        for (Call *call = calls; call < calls + alike; call++, item++) {
            Call *to = &packed[item / LANES];
            int place = item % LANES;
            AT(to->mask, place) = ~0u;
            for (int word = 0; word < (are_results ? call->result_words : call->varying_words); word++) {
                if (are_results) AT(call->result[word], lane) = AT(to->result[word], place);
                else AT(to->varying[word], place) = AT(call->varying[word], lane);
            }
        }
    }
}

/* Calls of one function stand next to each other, and all have the same mask. */
static __attribute__((noinline, unused)) void spread(Crew *crew, Call *calls, int count) {
    int words = 0, lanes = active(calls->mask), run_count = 0;
    for (int index = 0; index < count; index++) words += calls[index].varying_words + calls[index].result_words;
    Wide space[words], *unused = space;
    Call runs[count];
    struct { int first, alike, run; } packings[count], *packing = packings;
    for (int first = 0, alike; first < count; first += alike) {
        for (alike = 1; first + alike < count && calls[first + alike].enter == calls[first].enter;) alike++;
        int vectors = (alike * lanes + LANES - 1) / LANES;
        for (int index = 0; index < vectors; index++) {
            Call *run = &runs[run_count + index];
            *run = calls[first + index];
            if (vectors == alike) continue;
            run->mask = wide(0);
            run->varying = unused;
            run->result = unused + run->varying_words;
            while (unused < run->result + run->result_words) *unused++ = wide(0);
        }
        if (vectors < alike) {
            *packing++ = (typeof(*packing)){first, alike, run_count};
            exchange(calls + first, alike, runs + run_count, 0);
        }
        run_count += vectors;
    }
    if (run_count > 1 && has_room(crew)) host->together(run_call, runs, sizeof *runs, run_count);
    else for (Call *run = runs; run < runs + run_count; run++) run->enter(crew, run->mask, run->uniform, run->varying, run->result);
    while (packing-- > packings) exchange(calls + packing->first, packing->alike, runs + packing->run, 1);
}

static void enter(int root, const u64 *arguments, u64 *result);

const LockstepLibrary *open_library(const LockstepHost *given) {
    static const LockstepLibrary library = {LANES, enter};
    host = given;
    return &library;
}
