kernel void sum_all(global const float *a, global const float *b, global float *out, uint count) {
    size_t i = get_global_id(0);
    if (i < count) out[i] = sum(a[i], b[i]);
}

kernel void chain_all(global const float *a, global const float *b,
                      global float *out, uint count) {
    size_t i = get_global_id(0);
    if (i < count) out[i] = chain(a[i], b[i]);
}
