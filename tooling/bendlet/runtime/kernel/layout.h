/* What the host and the kernel agree on. The device has one buffer of 32-bit words:
 *
 *     Control | the rings of free cells | a record for each work-item | their stacks | the tasks | the heap
 */

/* A task is TASK_WORDS words: the height of its stack, the word of the buffer where its result goes, and the
 * stack. A height of zero means done. */
#define TASK_HEIGHT 0
#define TASK_DESTINATION 1
#define TASK_STACK 2

#define LABEL_FINISH 0    /* at the bottom of every stack: returning to it ends the task */
#define LABEL_NEXT_TASK 1 /* where a work-item without a task stands */

#define RECORD_WORDS 256
#define FIRST_ROOM (TASK_WORDS > 256 ? TASK_WORDS : 256) /* a stack that outgrows this moves to the heap */
#define FIRST_STACK_WORDS (FIRST_ROOM + SEGMENT_WORDS)
#define WARP_SHIFT 5 /* on a GPU, the stacks of 32 neighbours are interleaved word by word */

enum { FAULT_STACK = 1, FAULT_NAT, FAULT_HEAP, FAULT_ARRAY_DEPTH, FAULT_STOP };

/* The heap is handed out in blocks, and cut into cells of 8, 16, 24, 32, 48, 64, 96, ... bytes.
 * A reference is an offset in bytes. The first block holds nothing, so no reference is zero. */
#define BLOCK_BYTES 2048
#define SIZE_CLASSES 62

FUNCTION u32 size_class(u64 bytes) {
    u32 more_units = (u32)((bytes - 1) / 8);
    if (more_units < 2) return more_units;
    u32 power = 31 - LEADING_ZEROS(more_units);
    return 2 * power + (more_units >> (power - 1) & 1);
}

FUNCTION u64 class_bytes(u32 size) { return size < 2 ? 8 * (size + 1) : (u64)(24 + 8 * (size & 1)) << (size / 2 - 1); }

FUNCTION u32 batch_cells(u32 size) { return class_bytes(size) < BLOCK_BYTES ? BLOCK_BYTES / (u32)class_bytes(size) : 1; }

/* Batches of free cells of one size, on their way from one work-item to another. In a launch, work-items take
 * the `ready` ones that follow `first`, and give others behind those. */
typedef struct { u32 at, capacity, first, ready, taken, given; } Ring;

typedef struct {
    /* Set for the run. */
    u32 records_at, stacks_at, tasks_at, heap_at, heap_blocks, stack_limit, held_back_limit;
    /* Set for a launch: the tasks from `level` up to `next_level` are to run. The records of the first
     * `prepared` work-items are in use already. */
    u32 items, prepared, level, next_level, may_split, budget;
    /* Changed by the kernel, and only atomically. `ended` counts work-items, so that a lost launch is seen. */
    u32 claimed, spawned, paused, out_of_steps, ended, fault, used_blocks;
    Ring rings[SIZE_CLASSES];
} Control;

/* The first words of an array and of a closure on the device. They are as long as the host's. */
typedef struct MAY_ALIAS { u32 others, depth; } DeviceArray;
typedef struct MAY_ALIAS { u32 others; u64 label, kind; } DeviceClosure;

#define WORDS(Type) ((u32)sizeof(Type) / 4)
#define AS_WORDS(Type) union { Type value; u32 words[WORDS(Type)]; }

/* These move a value to and from the stack whose `top` is in scope. Its words lie `1 << spread` apart. */
#define PUSH(Type, pushed) { \
    AS_WORDS(Type) both; \
    both.value = (pushed); \
    for (u32 word = 0; word < WORDS(Type); word++) top[word << spread] = both.words[word]; \
    top += WORDS(Type) << spread; \
}

/* A CPU stalls on one load of a Nat whose halves were just stored apart. `volatile` makes it two. */
#if ON_A_CPU
#define STACK_WORD(Type, place) (WORDS(Type) == 2 ? ((volatile GLOBAL Word *)top)[place] : top[place])
#else
#define STACK_WORD(Type, place) top[place]
#endif

#define POP_INTO(Type, popped) { \
    AS_WORDS(Type) both; \
    top -= WORDS(Type) << spread; \
    for (u32 word = 0; word < WORDS(Type); word++) both.words[word] = STACK_WORD(Type, word << spread); \
    popped = both.value; \
}

#define POP(Type, popped) Type popped; POP_INTO(Type, popped)
