/* Each thread adds up the hashes of its own 2^DEPTH numbers. OpenCL C and CUDA share this text. */
enum { DEPTH = 9, SHARE = 1 << DEPTH };

DEVICE unsigned hash(unsigned n) {
    unsigned a = n * 2654435761u, b = (a ^ a >> 15) * 2246822519u;
    return b ^ b >> 13;
}

/* No call survives in this one: the compiler puts `hash` in the loop. */
DEVICE unsigned inlined(unsigned first) {
    unsigned total = 0;
    for (unsigned n = first; n < first + SHARE; n++) total += hash(n);
    return total;
}
