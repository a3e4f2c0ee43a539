/* How the host and the kernel lay out a task in device memory: TASK_WORDS words, of which the first two are
 * the height of its stack and the place for its result. The stack follows. A height of zero means done. */

#define TASK_HEIGHT 0
#define TASK_DESTINATION 1
#define TASK_STACK 2

/* The label at the bottom of every stack. Returning to it ends the task. */
#define LABEL_FINISH 0

/* The words that the host reads after each launch. */
#define STATUS_SPAWNED 0
#define STATUS_FAULT 1
#define STATUS_ENDED 2 /* work-items that came to their end, so that a lost launch is seen */
#define STATUS_WORDS 3
#define FAULT_STACK 1
#define FAULT_NAT 2

#define WORDS(Type) ((u32)sizeof(Type) / 4)
#define AS_WORDS(Type) union { Type value; u32 words[WORDS(Type)]; }

/* These move a value to and from the `stack` and `top` that are in scope. */
#define PUSH(Type, pushed) { \
    AS_WORDS(Type) both; \
    both.value = (pushed); \
    for (u32 word = 0; word < WORDS(Type); word++) stack[top + word] = both.words[word]; \
    top += WORDS(Type); \
}

#define POP(Type, popped) Type popped; { \
    AS_WORDS(Type) both; \
    top -= WORDS(Type); \
    for (u32 word = 0; word < WORDS(Type); word++) both.words[word] = stack[top + word]; \
    popped = both.value; \
}
