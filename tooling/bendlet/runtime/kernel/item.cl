/* A work-item's state. The record lasts from launch to launch, and the rest is private. */

/* Free cells of one size, each linked to the next by its first word. A link is a reference divided by 8.
 * `spare` leads to full batches, linked by their second words. heap.cl explains `held_back`. */
typedef struct { u32 first, count, spare, held_back; } FreeList;

typedef struct {
    u32 label, task, height, room, grown_stack, garbage, held_back_bytes, has_spare;
    FreeList lists[SIZE_CLASSES];
} Record;

typedef struct {
    GLOBAL Control *control;
    GLOBAL Record *record;
    GLOBAL char *heap;
    u32 fault;
    u32 steps;     /* work done by the run time, not yet taken from the budget */
    u32 interrupt; /* the loop in tasks.cl has something to see to */
} Item;

#define CONTEXT item,
#define CONTEXT_ALONE item
#define CONTEXT_PARAMETER Item *item,
#define CONTEXT_PARAMETER_ALONE Item *item

/* The host throws away the results of a launch that reports a fault. Until the work-item stops, it may compute
 * with wrong numbers, but emitted code looks at `fault` before it uses a new reference. */
FUNCTION u64 fail(Item *item, u32 fault) {
    if (!item->fault) item->fault = fault;
    item->interrupt = 1;
    return 0;
}

FUNCTION u64 nat_overflow(Item *item) { return fail(item, FAULT_NAT); }

FUNCTION void count_steps(Item *item, u64 steps) {
    item->steps = item->steps + steps < 1 << 29 ? item->steps + (u32)steps : 1 << 29;
    if (item->steps > 1 << 12) item->interrupt = 1;
}
