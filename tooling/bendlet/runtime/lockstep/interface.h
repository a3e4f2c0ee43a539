/* What the program and its lockstep library know of each other. */

/* One for each thread. A step is one operation on one lane, and is useful if that lane was not masked off. */
typedef struct { _Alignas(128) atomic_int *room; u64 steps, useful; } Crew;

typedef struct {
    Crew *(*crew)(void);
    void (*together)(void (*run)(void *), void *items, size_t item_bytes, int count);
    void (*nat_overflow)(void);
} LockstepHost;

typedef struct {
    int lanes;
    void (*enter)(int root, const u64 *arguments, u64 *result);
} LockstepLibrary;
