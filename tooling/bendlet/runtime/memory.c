/* The heap. Small cells come from per-thread free lists, one for each size. A thread that frees more than it
 * allocates hands whole batches to a common pool, so cells freed on one thread can be used again on another.
 * It keeps some batches first: a used batch's cells are scattered, and two threads would fight over their cache lines.
 * Under the address sanitizer every cell comes from malloc instead, so that leaks and stale uses show. */

#if defined(__SANITIZE_ADDRESS__)
#define LARGEST_CELL 0
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LARGEST_CELL 0
#endif
#endif
#ifndef LARGEST_CELL
#define LARGEST_CELL 256
#endif

#define CELL_SIZES (LARGEST_CELL / 8 + 1)
#define BATCH_CELLS 4096
#define SPARE_BATCHES 30

typedef struct __attribute__((may_alias)) FreeCell { struct FreeCell *next; } FreeCell;
typedef struct { FreeCell *first; size_t count; } FreeList;
typedef struct { FreeCell *batches[SPARE_BATCHES]; size_t count; } Spares;
typedef struct { FreeCell **batches; size_t count, capacity; } Pool;

static _Thread_local FreeList free_lists[CELL_SIZES];
static _Thread_local Spares spares[CELL_SIZES];
static Pool pools[CELL_SIZES];
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic size_t heap_used;

static void *resized(void *block, size_t bytes) {
    block = realloc(block, bytes);
    if (!block) fail("out of memory: the system refused %zu bytes", bytes);
    return block;
}

/* The limit is checked here because an overcommitting kernel never refuses: it kills the process later. */
OUT_OF_LINE void *allocate_block(size_t bytes) {
    if (atomic_fetch_add_explicit(&heap_used, bytes, memory_order_relaxed) + bytes > options.heap_bytes)
        fail("out of memory: the heap is limited to %zu MB (+RTS --heap sets this)", options.heap_bytes >> 20);
    return resized(NULL, bytes);
}

OUT_OF_LINE void free_block(void *block, size_t bytes) {
    atomic_fetch_sub_explicit(&heap_used, bytes, memory_order_relaxed);
    free(block);
}

OUT_OF_LINE void refill(size_t slot) {
    FreeList *list = &free_lists[slot];
    list->count = BATCH_CELLS;
    if (spares[slot].count) list->first = spares[slot].batches[--spares[slot].count];
    if (list->first) return;
    pthread_mutex_lock(&pool_lock);
    if (pools[slot].count) list->first = pools[slot].batches[--pools[slot].count];
    pthread_mutex_unlock(&pool_lock);
    if (list->first) return;
    char *block = allocate_block(BATCH_CELLS * slot * 8);
    for (size_t index = BATCH_CELLS; index--;) {
        FreeCell *cell = (FreeCell *)(block + index * slot * 8);
        cell->next = list->first;
        list->first = cell;
    }
}

OUT_OF_LINE void retire_batch(size_t slot) {
    FreeList *list = &free_lists[slot];
    Pool *pool = &pools[slot];
    if (spares[slot].count < SPARE_BATCHES) {
        spares[slot].batches[spares[slot].count++] = list->first;
    } else {
        pthread_mutex_lock(&pool_lock);
        if (pool->count == pool->capacity) {
            pool->capacity = 2 * pool->capacity + 64;
            pool->batches = resized(pool->batches, pool->capacity * sizeof *pool->batches);
        }
        pool->batches[pool->count++] = list->first;
        pthread_mutex_unlock(&pool_lock);
    }
    *list = (FreeList){0};
}

INLINE void *allocate(size_t bytes) {
    if (bytes > LARGEST_CELL) return allocate_block(bytes);
    FreeList *list = &free_lists[(bytes + 7) / 8];
    if (UNLIKELY(!list->first)) refill((bytes + 7) / 8);
    FreeCell *cell = list->first;
    list->first = cell->next;
    list->count--;
    return cell;
}

INLINE void release(void *memory, size_t bytes) {
    if (bytes > LARGEST_CELL) {
        free_block(memory, bytes);
        return;
    }
    FreeList *list = &free_lists[(bytes + 7) / 8];
    if (UNLIKELY(list->count == BATCH_CELLS)) retire_batch((bytes + 7) / 8);
    FreeCell *cell = memory;
    cell->next = list->first;
    list->first = cell;
    list->count++;
}

/* A cell that may be shared starts with a count of its *other* owners, so a new cell's is zero. */

INLINE void add_owner(u32 *others) {
    u32 before = options.threads == 1 ? (*others)++ : __atomic_fetch_add(others, 1, __ATOMIC_RELAXED);
    if (UNLIKELY(before == UINT32_MAX - MAX_THREADS)) fail("out of memory: too many copies of one value");
}

INLINE int is_sole_owner(u32 *others) { return __atomic_load_n(others, __ATOMIC_ACQUIRE) == 0; }

/* Gives up one reference, and says whether it was the last. */
INLINE int remove_owner(u32 *others) {
    if (is_sole_owner(others)) return 1;
    return (options.threads == 1 ? (*others)-- : __atomic_fetch_sub(others, 1, __ATOMIC_ACQ_REL)) == 0;
}

/* The same, for a cell that no other thread can reach. */

INLINE void add_owner_alone(u32 *others) {
    if (UNLIKELY(!++*others)) fail("out of memory: too many copies of one value");
}

INLINE int is_sole_owner_alone(u32 *others) { return *others == 0; }

INLINE int remove_owner_alone(u32 *others) { return *others == 0 || (--*others, 0); }

#define CELL(Type, reference) ((Type *)(uintptr_t)(reference))
#define NEW_CELL(bytes) ((uintptr_t)allocate(bytes))
#define FREE_CELL(reference, bytes) release(CELL(void, reference), bytes)
#define HEAP_WAS_FULL(reference) 0 /* `allocate` ends the run instead */
#define NOTE_COPIED(array)

/* The captured values follow this header. Each kind of closure has its own type for `code`. */
typedef struct Closure { u32 others; void (*code)(void); void (*destroy)(struct Closure *); } Closure;
typedef Closure *ClosureRef;

typedef struct { u64 depth; } Array, *ArrayRef;

static inline Array *array_allocate(u64 depth, size_t cell_bytes) {
    if (depth > 31) array_too_deep();
    Array *array = allocate(sizeof(Array) + (cell_bytes << depth));
    array->depth = depth;
    return array;
}

static inline void array_release(Array *array, size_t cell_bytes) {
    release(array, sizeof(Array) + (cell_bytes << array->depth));
}

OUT_OF_LINE Array *array_join(Array *left, Array *right, size_t cell_bytes) {
    if (left->depth != right->depth) fail_stop();
    size_t half_bytes = cell_bytes << left->depth;
    Array *whole = array_allocate(left->depth + 1, cell_bytes);
    memcpy(CELLS(char, whole), CELLS(char, left), half_bytes);
    memcpy(CELLS(char, whole) + half_bytes, CELLS(char, right), half_bytes);
    array_release(left, cell_bytes);
    array_release(right, cell_bytes);
    return whole;
}

OUT_OF_LINE Array *array_half(Array *whole, size_t which, size_t cell_bytes) {
    Array *half = array_allocate(whole->depth - 1, cell_bytes);
    size_t half_bytes = cell_bytes << half->depth;
    memcpy(CELLS(char, half), CELLS(char, whole) + which * half_bytes, half_bytes);
    return half;
}
