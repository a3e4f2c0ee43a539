/* Channels between the tasks of tasks.c. Sending and receiving give 1 if the running task has to wait.
 * Either way, its `outcome` and `parcel` then say how it went. A parcel that was not passed on stays its own.
 *
 * A handle may outlive its channel. So it holds a place in the table and how many channels that place has had. */

typedef struct Channel {
    Link senders, receivers;
    u64 *parcels, handle;
    size_t first, count, capacity;
    u32 room, is_closed;
    struct Channel *next_unused;
} Channel;

static struct { Channel **all, *unused; size_t count; } channels;

OUT_OF_LINE u64 channel_new(u32 room) {
    Channel *channel = channels.unused;
    if (channel) {
        channels.unused = channel->next_unused;
    } else {
        if (channels.count == 1 << 24) fail("more than %d channels at once", 1 << 24);
        if (!(channels.count & (channels.count - 1)))
            channels.all = resized(channels.all, (2 * channels.count + 1) * sizeof *channels.all);
        channel = channels.all[channels.count] = resized(NULL, sizeof *channel);
        channel->handle = channels.count++;
    }
    Link *senders = &channel->senders, *receivers = &channel->receivers;
    *channel = (Channel){{senders, senders, NULL}, {receivers, receivers, NULL}, .handle = channel->handle, .room = room};
    return channel->handle;
}

static Channel *channel_at(u64 handle) {
    Channel *channel = channels.all[handle & 0xFFFFFF];
    return channel->handle == handle ? channel : NULL;
}

static void retire_if_spent(Channel *channel) {
    if (!channel->is_closed || channel->count) return;
    free(channel->parcels);
    channel->handle += 1 << 24;
    channel->next_unused = channels.unused, channels.unused = channel;
}

static void store_parcel(Channel *channel, u64 parcel) {
    if (channel->count == channel->capacity) {
        size_t old = channel->capacity;
        channel->capacity = 2 * old + 1;
        channel->parcels = resized(channel->parcels, channel->capacity * sizeof parcel);
        memcpy(channel->parcels + old, channel->parcels, channel->first * sizeof parcel);
    }
    channel->parcels[(channel->first + channel->count++) % channel->capacity] = parcel;
}

static u32 at_once(int outcome) { return running->outcome = outcome, 0; }

static u32 wait_in(Link *queue, u64 patience) {
    if (patience == 1) return at_once(TIMED_OUT);
    if (patience) task_sleep(patience - 1);
    link_after(queue->before, &running->queued);
    return 1;
}

OUT_OF_LINE u32 channel_send(u64 handle, u64 parcel, u64 patience) {
    Channel *channel = channel_at(handle);
    running->parcel = parcel;
    if (!channel || channel->is_closed) return at_once(CLOSED);
    Job *receiver = channel->receivers.after->job;
    if (receiver) receiver->parcel = parcel, wake(receiver, PASSED);
    else if (channel->count < channel->room) store_parcel(channel, parcel);
    else return wait_in(&channel->senders, patience);
    return at_once(PASSED);
}

OUT_OF_LINE u32 channel_receive(u64 handle, u64 patience) {
    Channel *channel = channel_at(handle);
    if (!channel) return at_once(CLOSED);
    Job *sender = channel->senders.after->job;
    if (sender) store_parcel(channel, sender->parcel), wake(sender, PASSED);
    if (!channel->count) return wait_in(&channel->receivers, patience);
    running->parcel = channel->parcels[channel->first];
    channel->first = (channel->first + 1) % channel->capacity, channel->count--;
    retire_if_spent(channel);
    return at_once(PASSED);
}

OUT_OF_LINE u32 channel_close(u64 handle) {
    Channel *channel = channel_at(handle);
    if (!channel || channel->is_closed) return 0;
    channel->is_closed = 1;
    while (channel->senders.after->job) wake(channel->senders.after->job, CLOSED);
    while (channel->receivers.after->job) wake(channel->receivers.after->job, CLOSED);
    retire_if_spent(channel);
    return 0;
}
