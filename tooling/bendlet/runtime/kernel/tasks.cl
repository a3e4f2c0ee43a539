/* A work-item claims one task after another. It runs each as a loop over numbered segments of code, with an
 * explicit stack. No segment pushes more than SEGMENT_WORDS, so one check between segments catches every overflow.
 *
 * At a fork, a task that may split turns each call into a task of the next level, saves its stack and stops.
 * The children write their results into the saved stack, and a later launch takes it up again.
 *
 * Each segment and each turn of a loop takes its steps from `budget`. When that is spent, the work-item notes
 * where it stands, and goes on in the next launch. */

#define HEIGHT ((u32)(top - stack) >> spread)
#define PUSH_LABEL(pushed) *top = (pushed); top += 1 << spread;
#define POP_LABEL() top -= 1 << spread; label = *top;

/* A call that is known to take no more steps than this runs to its end. */
#define SHORT_CALL_STEPS (1 << 18)

FUNCTION u32 turns(u32 steps, u64 count) {
    return count < SHORT_CALL_STEPS && steps * (count + 1) <= SHORT_CALL_STEPS ? steps * (u32)(count + 1) : ~0u;
}

/* `words` more must fit in the saved stack. If they do not, the fork's calls are made one after the other. */
#define CAN_SPLIT(words) (may_split && HEIGHT + (words) <= TASK_WORDS - TASK_STACK)
#define NEW_TASKS(count) (tasks + (next_level + ATOMIC_ADD(&control->spawned, (u32)(count))) * TASK_WORDS)

/* Keeps a place on this task's stack for a result, and starts the child's stack above it. */
#define BEGIN_CHILD(child, Result) \
    (child)[TASK_DESTINATION] = (u32)(task - memory) + TASK_STACK + HEIGHT; \
    for (u32 word = 0; word < WORDS(Result); word++) { PUSH_LABEL(0) } \
    bottom = top; \
    PUSH_LABEL(LABEL_FINISH)

/* Moves the stack from `bottom` up into a task, with the label that it will start from. */
#define SAVE(saved, start) { \
    PUSH_LABEL(start) \
    u32 height = (saved)[TASK_HEIGHT] = (u32)(top - bottom) >> spread; \
    for (u32 word = 0; word < height; word++) (saved)[TASK_STACK + word] = bottom[word << spread]; \
    top = bottom; \
}

#define GROWN_STACK_BYTES(room) (4 * ((u64)(room) + SEGMENT_WORDS))

FUNCTION void shrink_stack(Item *item) {
    GLOBAL Record *record = item->record;
    if (record->grown_stack) release(item, (u64)record->grown_stack * 8, GROWN_STACK_BYTES(record->room));
    record->grown_stack = 0;
    record->room = FIRST_ROOM;
}

FUNCTION void grow_stack(Item *item, GLOBAL Word *stack, u32 spread, u32 height) {
    u32 room = 2 * height;
    u64 grown = height > item->control->stack_limit ? fail(item, FAULT_STACK) : allocate(item, GROWN_STACK_BYTES(room));
    if (!grown) return;
    for (u32 word = 0; word < height; word++) CELL(Word, grown)[word] = stack[word << spread];
    count_steps(item, height);
    shrink_stack(item);
    item->record->grown_stack = (u32)(grown / 8);
    item->record->room = room;
}

#define FIND_STACK(height) \
    spread = ON_A_CPU || record->grown_stack ? 0 : WARP_SHIFT; \
    stack = record->grown_stack ? LINKS(record->grown_stack) : first_stack; \
    top = stack + ((height) << spread); \
    limit = stack + ((record->room < control->stack_limit ? record->room : control->stack_limit) << spread);

KERNEL void run_tasks(GLOBAL Word *memory) {
    GLOBAL Control *control = (GLOBAL Control *)memory;
    u32 index = WORK_ITEM;
    if (index >= control->items) return;
    GLOBAL Record *record = (GLOBAL Record *)(memory + control->records_at + index * RECORD_WORDS);
    Item own = {control, record, (GLOBAL char *)(memory + control->heap_at), 0, 0, 1}, *item = &own;
    if (index >= control->prepared) {
        for (u32 word = 0; word < WORDS(Record); word++) ((GLOBAL Word *)record)[word] = 0;
        record->label = LABEL_NEXT_TASK;
        record->room = FIRST_ROOM;
    }
    if (record->held_back_bytes) free_held_back(item);

    u32 neighbour = ON_A_CPU ? 0 : index % (1 << WARP_SHIFT);
    GLOBAL Word *first_stack = memory + control->stacks_at + (index - neighbour) * FIRST_STACK_WORDS + neighbour;
    GLOBAL Word *tasks = memory + control->tasks_at, *task = memory + record->task;
    GLOBAL Word *stack, *top, *limit, *bottom;
    u32 level = control->level, next_level = control->next_level, may_split = control->may_split;
    u32 label = record->label, spread, is_paused = 1;
    int budget = (int)control->budget;
    FIND_STACK(record->height)

    while (is_paused) {
        if (UNLIKELY(budget < 0 || top > limit || item->interrupt)) {
            if (top > limit) {
                u32 height = HEIGHT;
                grow_stack(item, stack, spread, height);
                FIND_STACK(height)
            }
            int must_stop;
            for (;; budget -= 16) {
                budget -= (int)item->steps;
                item->steps = 0;
                must_stop = budget < 0 || item->fault || record->held_back_bytes > control->held_back_limit;
                if (must_stop || !record->garbage) break;
                collect_one(item);
            }
            if (must_stop) break;
            item->interrupt = 0;
        }
        switch (label) {
        case LABEL_FINISH:
            for (u32 word = 0; word < HEIGHT; word++) memory[task[TASK_DESTINATION] + word] = stack[word << spread];
            task[TASK_HEIGHT] = 0;
            label = LABEL_NEXT_TASK;
            break;
        case LABEL_NEXT_TASK: {
            if (record->grown_stack) shrink_stack(item);
            FIND_STACK(0)
            u32 claimed = level + ATOMIC_ADD(&control->claimed, 1u);
            if (claimed >= next_level) {
                is_paused = 0;
                break;
            }
            task = tasks + claimed * TASK_WORDS;
            u32 height = task[TASK_HEIGHT];
            budget -= 32;
            if (height == 0) break;
            for (u32 word = 0; word < height; word++) { PUSH_LABEL(task[TASK_STACK + word]) }
            POP_LABEL()
            break;
        }
/* SEGMENTS */
        }
    next:;
    }

    record->label = label;
    record->task = (u32)(task - memory);
    record->height = HEIGHT;
    if (item->fault) ATOMIC_SWAP(&control->fault, item->fault);
    else if (record->has_spare) pass_on_spares(item);
    if (is_paused) ATOMIC_ADD(&control->paused, 1u);
    if (budget < 0) ATOMIC_OR(&control->out_of_steps, 1u);
    ATOMIC_ADD(&control->ended, 1u);
}
