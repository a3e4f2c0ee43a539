/* Files. Paths and data are bytes in the text buffer. Each function gives an errno or 0, and leaves a number that
 * it has found in `file_answer`. A `place` of 0 is the file's own position, and one of 1 + n is the offset n. */

#include <fcntl.h>
#include <sys/stat.h>

static u32 file_answer;

/* Empties the buffer into `text.bytes`. Gives their number, or -1 if one is no byte. */
OUT_OF_LINE ssize_t take_bytes(void) {
    ssize_t length = (ssize_t)text.length;
    text.bytes = resized(text.bytes, text.length + 1);
    text.bytes[length] = 0;
    while (text.length) {
        u32 code = text_remove_last();
        text.bytes[text.length] = (char)code;
        if (code > 255) length = -1;
    }
    return length;
}

OUT_OF_LINE u32 text_to_bytes(void) {
    size_t length = text_encode();
    return text_add_bytes(text.bytes, length);
}

OUT_OF_LINE u32 text_from_bytes(void) {
    size_t length = (size_t)take_bytes();
    return text_decode(text.bytes, length);
}

OUT_OF_LINE u32 file_open(u32 mode) {
    static const int flags[] = {
        O_RDONLY, O_RDWR, O_WRONLY | O_CREAT | O_TRUNC, O_WRONLY | O_CREAT | O_APPEND, O_WRONLY | O_CREAT | O_EXCL,
    };
    ssize_t length = take_bytes();
    if (length >= 0 && strlen(text.bytes) != (size_t)length) return EILSEQ;
    if (length < 0 || mode >= sizeof flags / sizeof *flags) return EINVAL;
    int descriptor = open(text.bytes, flags[mode] | O_CLOEXEC, 0644);
    file_answer = (u32)descriptor;
    return descriptor < 0 ? (u32)errno : 0;
}

OUT_OF_LINE u32 file_read(u32 descriptor, u64 place, u32 most, u32 by_line) {
    char chunk[16384];
    while (text.length < most && !(by_line && text.length && text.codes[text.length - 1] == '\n')) {
        size_t wanted = by_line ? 1 : most - text.length < sizeof chunk ? most - text.length : sizeof chunk;
        ssize_t got = place ? pread((int)descriptor, chunk, wanted, (off_t)(place - 1 + text.length))
                            : read((int)descriptor, chunk, wanted);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return text.length = 0, (u32)errno;
        if (got > 0) text_add_bytes(chunk, (size_t)got);
    }
    return 0;
}

OUT_OF_LINE u32 file_write(u32 descriptor, u64 place) {
    ssize_t length = take_bytes();
    if (length < 0 || (place && fcntl((int)descriptor, F_GETFL) & O_APPEND)) return EINVAL;
    for (ssize_t done = 0; done < length;) {
        size_t left = (size_t)(length - done);
        ssize_t written = place ? pwrite((int)descriptor, text.bytes + done, left, (off_t)(place - 1) + done)
                                : write((int)descriptor, text.bytes + done, left);
        if (written < 0 && errno != EINTR) return (u32)errno;
        if (written > 0) done += written;
    }
    return 0;
}

OUT_OF_LINE u32 file_size(u32 descriptor) {
    struct stat found;
    if (fstat((int)descriptor, &found)) return (u32)errno;
    file_answer = (u32)found.st_size;
    return found.st_size > UINT32_MAX ? EOVERFLOW : 0;
}

OUT_OF_LINE u32 file_close(u32 descriptor) { return close((int)descriptor), 0; }
