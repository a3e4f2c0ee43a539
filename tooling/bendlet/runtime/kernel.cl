/* One work-item runs one task: a loop over numbered segments of code, with an explicit stack in private memory.
 * No segment pushes more than SEGMENT_WORDS, so one check between segments catches every overflow.
 *
 * At a fork, a task that may split turns each call into a task of the next level, saves its stack and stops.
 * The children write their results into the saved stack, and a later launch takes it up again. */

#define STACK_ROOM (STACK_WORDS > TASK_WORDS ? STACK_WORDS : TASK_WORDS)

/* `words` more must fit in the saved stack. If they do not, the fork's calls are made one after the other. */
#define CAN_SPLIT(words) (may_split && top + (words) <= TASK_WORDS - TASK_STACK)
#define NEW_TASKS(count) (tasks + (next_level + atomic_add(&status[STATUS_SPAWNED], count)) * TASK_WORDS)

/* Keeps a place on this task's stack for a result, and starts the child's stack above it. */
#define BEGIN_CHILD(child, Result) \
    (child)[TASK_DESTINATION] = (u32)(task - tasks) + TASK_STACK + top; \
    top += WORDS(Result); \
    bottom = top; \
    stack[top++] = LABEL_FINISH;

/* Moves the stack from `bottom` up into a task, with the label that it will start from. */
#define SAVE(saved, start) \
    stack[top++] = (start); \
    (saved)[TASK_HEIGHT] = top - bottom; \
    for (u32 word = bottom; word < top; word++) (saved)[TASK_STACK + word - bottom] = stack[word]; \
    top = bottom;

static void run_task(__global u32 *tasks, volatile __global u32 *status, u32 index, u32 next_level, u32 may_split) {
    __global u32 *task = tasks + index * TASK_WORDS;
    u32 stack[STACK_ROOM + SEGMENT_WORDS];
    u32 top = task[TASK_HEIGHT], bottom;
    if (top == 0) return;
    for (u32 word = 0; word < top; word++) stack[word] = task[TASK_STACK + word];
    u32 label = stack[--top];
    while (label != LABEL_FINISH) {
        if (top > STACK_WORDS) {
            status[STATUS_FAULT] = FAULT_STACK;
            return;
        }
        switch (label) {
/* SEGMENTS */
        }
    }
    for (u32 word = 0; word < top; word++) tasks[task[TASK_DESTINATION] + word] = stack[word];
    task[TASK_HEIGHT] = 0;
}

__kernel void run_tasks(__global u32 *tasks, volatile __global u32 *status, u32 level, u32 next_level,
                        u32 may_split) {
    u32 index = level + (u32)get_global_id(0);
    if (index >= next_level) return;
    run_task(tasks, status, index, next_level, may_split);
    atomic_add(&status[STATUS_ENDED], 1);
}
