kernel void branch(global uint *out, uint stride) {
    out[get_global_id(0)] = either(get_global_id(0), stride);
}
