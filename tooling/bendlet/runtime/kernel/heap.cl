/* The heap on the device.
 *
 * OpenCL promises nothing about the order in which work-groups see one another's writes. So within one launch,
 * no cell that one work-item has touched is written by another:
 *
 * - Each has its own free lists. It passes its spare batches on when it ends, for later launches to take.
 * - A cell that has ever been copied may have had other readers. Once free, it is held back until the next launch.
 */

typedef u64 ArrayRef;
typedef u64 ClosureRef;
typedef DeviceArray Array;
typedef DeviceClosure Closure;
#define CELL(Type, reference) ((GLOBAL Type *)(item->heap + (reference)))
#define LINKS(link) CELL(Word, (u64)(link) * 8)

FUNCTION u32 new_batch(Item *item, u32 size) {
    GLOBAL Control *control = item->control;
    GLOBAL Ring *ring = &control->rings[size];
    if (item->fault) return 0;
    u32 ticket = ATOMIC_ADD(&ring->taken, 1u);
    if (ticket < ring->ready) return ((GLOBAL Word *)control)[ring->at + (ring->first + ticket) % ring->capacity];
    u32 blocks = (u32)((class_bytes(size) + BLOCK_BYTES - 1) / BLOCK_BYTES);
    /* Turning away those that cannot all fit keeps `used_blocks` from wrapping round. */
    if (ticket - ring->ready >= control->heap_blocks / blocks) return (u32)fail(item, FAULT_HEAP);
    u32 block = ATOMIC_ADD(&control->used_blocks, blocks);
    if (block + blocks > control->heap_blocks) return (u32)fail(item, FAULT_HEAP);
    u32 first = block * (BLOCK_BYTES / 8), units = (u32)(class_bytes(size) / 8), cells = batch_cells(size);
    for (u32 cell = 1; cell < cells; cell++) LINKS(first + (cell - 1) * units)[0] = first + cell * units;
    count_steps(item, cells);
    return first;
}

FUNCTION u32 refill(Item *item, u32 size) {
    GLOBAL FreeList *list = &item->record->lists[size];
    if ((list->first = list->spare)) list->spare = LINKS(list->first)[1];
    else list->first = new_batch(item, size);
    return list->count = list->first ? batch_cells(size) : 0;
}

/* Gives zero if the heap is full. */
FUNCTION u64 allocate(Item *item, u64 bytes) {
    u32 size = size_class(bytes);
    GLOBAL FreeList *list = &item->record->lists[size];
    if (UNLIKELY(!list->count) && !refill(item, size)) return 0;
    u32 cell = list->first;
    if (--list->count) list->first = LINKS(cell)[0];
    return (u64)cell * 8;
}

FUNCTION void free_cell(Item *item, u32 cell, u32 size) {
    GLOBAL FreeList *list = &item->record->lists[size];
    if (UNLIKELY(list->count == batch_cells(size))) {
        LINKS(list->first)[1] = list->spare;
        list->spare = list->first;
        list->count = 0;
        item->record->has_spare = 1;
    }
    LINKS(cell)[0] = list->first;
    list->first = cell;
    list->count++;
}

FUNCTION void release(Item *item, u64 reference, u64 bytes) { free_cell(item, (u32)(reference / 8), size_class(bytes)); }

/* A cell that may be shared starts with a word that is twice its other owners, plus one if it was ever copied. */

FUNCTION void add_owner(GLOBAL u32 *others) {
    if (!(ATOMIC_ADD(others, 2u) & 1)) ATOMIC_OR(others, 1u);
}

#define add_owner_alone add_owner
#define is_sole_owner_alone is_sole_owner

FUNCTION int is_sole_owner(GLOBAL u32 *others) { return ATOMIC_OR(others, 0u) == 0; }

/* Gives up one reference, and says whether it was the last. If so, the word is zero only if it was never copied. */
FUNCTION int remove_owner(GLOBAL u32 *others) { return is_sole_owner(others) || ATOMIC_ADD(others, 0u - 2) == 1; }

FUNCTION void release_shared(Item *item, u64 reference, u64 bytes) {
    if (is_sole_owner(CELL(u32, reference))) {
        release(item, reference, bytes);
        return;
    }
    GLOBAL Record *record = item->record;
    GLOBAL FreeList *list = &record->lists[size_class(bytes)];
    ATOMIC_SWAP(CELL(u32, reference), list->held_back);
    list->held_back = (u32)(reference / 8);
    record->held_back_bytes += bytes < 1 << 24 ? (u32)bytes : 1 << 24;
    if (record->held_back_bytes > item->control->held_back_limit) item->interrupt = 1;
}

FUNCTION void free_held_back(Item *item) {
    for (u32 size = 0; size < SIZE_CLASSES; size++) {
        GLOBAL FreeList *list = &item->record->lists[size];
        while (list->held_back) {
            u32 cell = list->held_back;
            list->held_back = LINKS(cell)[0];
            free_cell(item, cell, size);
        }
    }
    item->record->held_back_bytes = 0;
}

FUNCTION void pass_on_spares(Item *item) {
    for (u32 size = 0; size < SIZE_CLASSES; size++) {
        GLOBAL FreeList *list = &item->record->lists[size];
        GLOBAL Ring *ring = &item->control->rings[size];
        for (; list->spare; list->spare = LINKS(list->spare)[1]) {
            u32 place = (ring->first + ring->ready + ATOMIC_ADD(&ring->given, 1u)) % ring->capacity;
            ((GLOBAL Word *)item->control)[ring->at + place] = list->spare;
        }
    }
    item->record->has_spare = 0;
}

/* Freeing a tree needs recursion, and may take longer than a launch. So a dead cell that holds references is only
 * noted here. The loop in tasks.cl has `destroy`, which is emitted, drop what it holds and free it. */
typedef struct MAY_ALIAS { u32 next, cell, kind; } Garbage;
FUNCTION void destroy(Item *item, u32 kind, u64 value);

FUNCTION void discard(Item *item, u64 reference, u32 kind) {
    u64 note = allocate(item, sizeof(Garbage));
    if (!note) return;
    *CELL(Garbage, note) = LITERAL(Garbage){item->record->garbage, (u32)(reference / 8), kind};
    item->record->garbage = (u32)(note / 8);
    item->interrupt = 1;
}

FUNCTION void collect_one(Item *item) {
    u64 note = (u64)item->record->garbage * 8;
    Garbage garbage = *CELL(Garbage, note);
    item->record->garbage = garbage.next;
    release(item, note, sizeof(Garbage));
    destroy(item, garbage.kind, (u64)garbage.cell * 8);
}

FUNCTION void copy_words(Item *item, GLOBAL Word *to, GLOBAL Word *from, u64 count) {
    for (u64 word = 0; word < count; word++) to[word] = from[word];
    count_steps(item, count);
}

FUNCTION ArrayRef array_allocate(Item *item, u64 depth, u64 cell_bytes) {
    if (depth > 31) return fail(item, FAULT_ARRAY_DEPTH);
    u64 bytes = sizeof(Array) + (cell_bytes << depth);
    if (bytes > (u64)item->control->heap_blocks * BLOCK_BYTES) return fail(item, FAULT_HEAP);
    ArrayRef array = allocate(item, bytes);
    if (array) *CELL(Array, array) = LITERAL(Array){0, (u32)depth};
    count_steps(item, bytes / 4);
    return array;
}

/* An array is copied whole, never counted. Its first word only says whether that has happened. */
#define NOTE_COPIED(array) ATOMIC_OR(CELL(u32, array), 1u)

FUNCTION void array_release(Item *item, ArrayRef array, u64 cell_bytes) {
    release_shared(item, array, sizeof(Array) + (cell_bytes << ARRAY_DEPTH(array)));
}

FUNCTION ArrayRef array_join(Item *item, ArrayRef left, ArrayRef right, u64 cell_bytes) {
    if (ARRAY_DEPTH(left) != ARRAY_DEPTH(right)) return fail(item, FAULT_STOP);
    u64 half_words = cell_bytes / 4 << ARRAY_DEPTH(left);
    ArrayRef whole = array_allocate(item, ARRAY_DEPTH(left) + 1, cell_bytes);
    if (!whole) return 0;
    copy_words(item, CELLS(Word, whole), CELLS(Word, left), half_words);
    copy_words(item, CELLS(Word, whole) + half_words, CELLS(Word, right), half_words);
    array_release(item, left, cell_bytes);
    array_release(item, right, cell_bytes);
    return whole;
}

FUNCTION ArrayRef array_half(Item *item, ArrayRef whole, u64 which, u64 cell_bytes) {
    ArrayRef part = array_allocate(item, ARRAY_DEPTH(whole) - 1, cell_bytes);
    u64 half_words = cell_bytes / 4 << (ARRAY_DEPTH(whole) - 1);
    if (part) copy_words(item, CELLS(Word, part), CELLS(Word, whole) + which * half_words, half_words);
    return part;
}

#define NEW_CELL(bytes) allocate(item, bytes)
#define FREE_CELL(reference, bytes) release(item, reference, bytes)
#define HEAP_WAS_FULL(reference) UNLIKELY(!(reference))
