/* Copies heap values to the device and back, through an image of the device's heap in the host's memory.
 *
 * Cells are laid out alike on both sides, but for references and headers. For each layout, an emitted function
 * `transfer_T` is given a value's place. It has the cell copied by a function here, which puts the new reference
 * in that place, and then does the same for each field of the copy. So one walk serves both directions. */

typedef u64 __attribute__((may_alias)) Reference;

/* A kind of closure. `transfer` is for its captured values, and `label` is zero if the kernel never calls it. */
typedef struct {
    void (*code)(void), (*destroy)(Closure *), (*transfer)(void *cell);
    u32 bytes, label, kind;
} Lambda;

typedef struct { u64 from, to; } Copied;

static struct {
    int is_outward;
    char *image;
    u64 image_bytes;
    Copied *copied; /* a hash table of the cells that have several owners, so that each is copied once */
    size_t count, capacity;
} transfer;

static Copied *find_copied(u64 from) {
    size_t place = (size_t)(from * 0x9E3779B97F4A7C15u >> 24) & (transfer.capacity - 1);
    while (transfer.copied[place].from && transfer.copied[place].from != from) place = (place + 1) & (transfer.capacity - 1);
    return &transfer.copied[place];
}

static Copied *note_copied(u64 from) {
    if (2 * ++transfer.count > transfer.capacity) {
        Copied *old = transfer.copied;
        size_t old_capacity = transfer.capacity;
        transfer.capacity = old_capacity ? 2 * old_capacity : 64;
        transfer.copied = memset(resized(NULL, transfer.capacity * sizeof *old), 0, transfer.capacity * sizeof *old);
        for (size_t place = 0; place < old_capacity; place++)
            if (old[place].from) *find_copied(old[place].from) = old[place];
        free(old);
    }
    return find_copied(from);
}

static void begin_transfer(int is_outward) {
    free(transfer.copied);
    transfer.copied = NULL;
    transfer.count = transfer.capacity = 0;
    transfer.is_outward = is_outward;
}

static u64 device_heap_bytes(void) { return (u64)device.control.heap_blocks * BLOCK_BYTES; }

/* It is only reserved: its pages cost nothing until they are used. */
static char *image(void) {
    if (!transfer.image)
        transfer.image = mmap(NULL, device_heap_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (transfer.image == MAP_FAILED) fail("out of memory: no room for a copy of the device's heap");
    return transfer.image;
}

static void *original(u64 reference) { return transfer.is_outward ? CELL(void, reference) : image() + reference; }

static void *copy_of(u64 reference) { return transfer.is_outward ? image() + reference : CELL(void, reference); }

static u64 room_for_copy(u64 bytes) {
    if (!transfer.is_outward) return NEW_CELL(bytes);
    u64 reference = transfer.image_bytes;
    if (bytes > device_heap_bytes() || (transfer.image_bytes += class_bytes(size_class(bytes))) > device_heap_bytes())
        device_heap_is_full();
    return reference;
}

/* Gives the copy, or NULL if the cell had been copied already. */
OUT_OF_LINE void *transfer_cell(Reference *place, u64 bytes, int is_counted) {
    u32 *from = original(*place);
    Copied *known = is_counted && !is_sole_owner(from) ? note_copied(*place) : NULL;
    if (known && known->from) {
        u32 *others = copy_of(*place = known->to);
        *others = transfer.is_outward ? (*others + 2) | 1 : *others + 1;
        return NULL;
    }
    u64 reference = room_for_copy(bytes);
    if (known) *known = (Copied){*place, reference};
    u32 *to = copy_of(*place = reference);
    memcpy(to + is_counted, from + is_counted, bytes - 4 * (u64)is_counted); /* other threads may be counting */
    if (is_counted) *to = 0;
    return to;
}

/* Gives the copy's cells, and their number. */
OUT_OF_LINE void *transfer_array(Reference *place, u64 cell_bytes, u64 *count) {
    void *from = original(*place);
    u32 depth = transfer.is_outward ? (u32)((Array *)from)->depth : ((DeviceArray *)from)->depth;
    char *to = transfer_cell(place, sizeof(Array) + (cell_bytes << depth), 0);
    if (transfer.is_outward) memcpy(to, &(DeviceArray){0, depth}, sizeof(DeviceArray));
    else memcpy(to, &(Array){depth}, sizeof(Array));
    *count = (u64)1 << depth;
    return to + sizeof(Array);
}

/* `lambda` is the first of all those that the closure may be. */
OUT_OF_LINE void transfer_closure(Reference *place, const Lambda *lambda) {
    void *from = original(*place);
    while (transfer.is_outward ? lambda->code != ((Closure *)from)->code : lambda->kind != ((DeviceClosure *)from)->kind)
        lambda++;
    void *to = transfer_cell(place, lambda->bytes, 1);
    if (!to) return;
    if (transfer.is_outward) memcpy(to, &(DeviceClosure){0, lambda->label, lambda->kind}, sizeof(DeviceClosure));
    else memcpy(to, &(Closure){0, lambda->code, lambda->destroy}, sizeof(Closure));
    lambda->transfer(to);
}

/* A ! call is these three steps. The arguments are transferred after the first, and the result after the second. */

static void begin_call(void) {
    pthread_mutex_lock(&device.lock);
    begin_transfer(1);
    transfer.image_bytes = BLOCK_BYTES;
}

static void make_call(u32 *stack, u32 height, u32 result_words, int result_owns_heap) {
    u64 start = (u64)device.control.heap_at * 4 + BLOCK_BYTES;
    if (transfer.image_bytes > BLOCK_BYTES) device.driver->write(start, image() + BLOCK_BYTES, transfer.image_bytes - BLOCK_BYTES);
    run_on_device(stack, height, result_words, transfer.image_bytes);
    u64 used_bytes = (u64)(device.control.used_blocks - 1) * BLOCK_BYTES;
    if (result_owns_heap && used_bytes) device.driver->read(start, image() + BLOCK_BYTES, used_bytes);
    begin_transfer(0);
}

static void end_call(void) { pthread_mutex_unlock(&device.lock); }
