/* Values on the heap, as the host and the device both see them. Each defines CELL and Array in its own way. */

/* A boxed value is a reference to a cell, or an odd word that holds a tag and perhaps one U32. */
typedef u64 Box;
#define IMMEDIATE(tag, payload) ((Box)(payload) << 32 | (tag) << 1 | 1)
#define IS_IMMEDIATE(box) ((box) & 1)

/* 2^depth cells follow an array's header. */
#define ARRAY_DEPTH(array) CELL(Array, array)->depth
#define ARRAY_SIZE(array) ((u32)1 << ARRAY_DEPTH(array))
#define CELLS(Type, array) ((GLOBAL Type *)(CELL(Array, array) + 1))
