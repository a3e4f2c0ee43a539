/* What the C twins share. Each does its Bend program's work as one would in C. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint32_t u32;

static inline u32 scramble(u32 x) {
    x = (x ^ x >> 15) * 2246822519u;
    return x ^ x >> 13;
}

/* A tree is a pointer to a node or, to save a node for each leaf, an odd word that holds a number. */
typedef uintptr_t Tree;
typedef struct { u32 number; Tree left, right; } Node;

static inline Tree leaf(u32 number) { return (Tree)number << 1 | 1; }
static inline int is_leaf(Tree tree) { return tree & 1; }
static inline u32 number_in(Tree tree) { return (u32)(tree >> 1); }
