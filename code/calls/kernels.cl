kernel void loop(global uint *out, uint unused) {
    out[get_global_id(0)] = inlined(get_global_id(0) * SHARE);
}

/* The recursion by hand. Each call that has yet to be made waits in an array. */
kernel void stack(global uint *out, uint unused) {
    struct { uint depth, first; } waiting[DEPTH + 1] = {{DEPTH, get_global_id(0) * SHARE}};
    uint top = 1, total = 0;
    while (top--) {
        uint depth = waiting[top].depth, first = waiting[top].first;
        while (depth--) { /* go down the left side, and put off each right half */
            waiting[top].depth = depth;
            waiting[top++].first = first + (1 << depth);
        }
        total += hash(first);
    }
    out[get_global_id(0)] = total;
}
