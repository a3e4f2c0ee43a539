/* Text and effects. The run time knows nothing of Bend's String: Base moves code points in and out of this
 * buffer, and the functions here read or fill it. Each of them leaves it empty, or holding its result. */

#define REPLACEMENT_CHARACTER 0xFFFD

static _Thread_local struct { u32 *codes; size_t length, capacity; char *bytes; } text;

static inline int is_scalar_value(u32 code) { return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF); }

OUT_OF_LINE u32 text_add(u32 code) {
    if (text.length == text.capacity) {
        text.capacity = 2 * text.capacity + 256;
        text.codes = resized(text.codes, text.capacity * sizeof *text.codes);
    }
    text.codes[text.length++] = code;
    return 0;
}

static inline u32 text_remove_last(void) { return text.codes[--text.length]; }

/* Bytes that are not UTF-8 become U+FFFD, one for each longest start of a character, as in WHATWG's decoder. */
OUT_OF_LINE u32 text_decode(const char *bytes, size_t length) {
    for (const unsigned char *byte = (const unsigned char *)bytes, *end = byte + length; byte < end;) {
        u32 lead = *byte++;
        int missing = lead > 0xF4 ? 0 : lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : lead >= 0xC2;
        u32 code = missing ? lead & (0x3F >> missing) : lead < 0x80 ? lead : REPLACEMENT_CHARACTER;
        u32 least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80, most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (; missing && byte < end && *byte >= least && *byte <= most; missing--, least = 0x80, most = 0xBF)
            code = code << 6 | (*byte++ & 0x3F);
        text_add(missing ? REPLACEMENT_CHARACTER : code);
    }
    return 0;
}

OUT_OF_LINE u32 text_add_utf8(const char *string) { return text_decode(string, strlen(string)); }

OUT_OF_LINE u32 text_add_bytes(const char *bytes, size_t length) {
    for (size_t index = 0; index < length; index++) text_add((unsigned char)bytes[index]);
    return 0;
}

/* Empties the buffer into `text.bytes`, as UTF-8 with a NUL after it, and gives the number of bytes. */
OUT_OF_LINE size_t text_encode(void) {
    static const u32 lead[] = {0, 0xC0, 0xE0, 0xF0};
    char *byte = text.bytes = resized(text.bytes, 4 * text.length + 1);
    for (size_t index = 0; index < text.length; index++) {
        u32 code = is_scalar_value(text.codes[index]) ? text.codes[index] : REPLACEMENT_CHARACTER;
        int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *byte++ = (char)(lead[extra] | code >> 6 * extra);
        while (extra--) *byte++ = (char)(0x80 | (code >> 6 * extra & 0x3F));
    }
    *byte = 0;
    text.length = 0;
    return (size_t)(byte - text.bytes);
}

OUT_OF_LINE u32 text_write(u32 descriptor) {
    size_t length = text_encode();
    for (size_t done = 0; done < length;) {
        ssize_t written = write((int)descriptor, text.bytes + done, length - done);
        if (written < 0 && errno != EINTR) fail("cannot write the output: %s", strerror(errno));
        if (written > 0) done += (size_t)written;
    }
    return 0;
}

/* The fewest digits that read back to the same F32, laid out as JavaScript does. A literal needs a point. */
OUT_OF_LINE u32 text_add_f32(f32 value, int as_literal) {
    if (isnan(value)) return text_add_utf8("nan");
    if (signbit(value)) text_add('-');
    if (isinf(value)) return text_add_utf8("inf");
    char printed[32], digits[16];
    int count = 0;
    do snprintf(printed, sizeof printed, "%.*e", count++, fabsf(value));
    while (strtof(printed, NULL) != fabsf(value));
    digits[0] = printed[0];
    memcpy(digits + 1, printed + 2, (size_t)count - 1);
    int exponent = atoi(strchr(printed, 'e') + 1), is_plain = exponent >= -6 && exponent <= 20;
    int point = is_plain ? exponent + 1 : 1; /* how many digits stand before the point */
    int end = count > point ? count : point + as_literal;
    for (int place = point > 0 ? 0 : point - 1; place < end; place++) {
        if (place == point) text_add('.');
        text_add(place >= 0 && place < count ? (u32)digits[place] : '0');
    }
    snprintf(printed, sizeof printed, "e%+d", exponent);
    return text_add_utf8(is_plain ? "" : printed);
}

/* Leaves the bits of the number as the buffer's one element, or the buffer empty if the text is no number. */
OUT_OF_LINE u32 text_parse_f32(void) {
    size_t length = text_encode();
    char *end;
    f32 value = strtof(text.bytes, &end);
    if (length && end == text.bytes + length && !strpbrk(text.bytes, "xX(")) text_add(f32_to_bits(value));
    return 0;
}

OUT_OF_LINE u32 text_look_up_variable(void) {
    size_t length = text_encode();
    const char *value = strlen(text.bytes) == length && !strchr(text.bytes, '=') ? getenv(text.bytes) : NULL;
    if (value) text_add_utf8(value);
    return value ? 0 : ENOENT;
}

OUT_OF_LINE void text_add_number(u64 number, const char *suffix) {
    char printed[32];
    snprintf(printed, sizeof printed, "%llu%s", (unsigned long long)number, suffix);
    text_add_utf8(printed);
}

OUT_OF_LINE void text_add_escaped(u32 code, u32 quote) {
    char printed[16];
    int letter = code == '\n' ? 'n' : code == '\t' ? 't' : code == '\r' ? 'r' : code == 0 ? '0' : 0;
    if (letter || code == '\\' || code == quote) {
        text_add('\\');
        text_add(letter ? (u32)letter : code);
    } else if (code < 32 || code == 127 || !is_scalar_value(code)) {
        snprintf(printed, sizeof printed, "\\u{%x}", code);
        text_add_utf8(printed);
    } else {
        text_add(code);
    }
}

OUT_OF_LINE u64 milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (u64)now.tv_sec * 1000 + (u64)now.tv_nsec / 1000000;
}

OUT_OF_LINE u32 random_word(void) {
    u32 word;
    FILE *source = fopen("/dev/urandom", "rb");
    if (!source || setvbuf(source, NULL, _IONBF, 0) || fread(&word, sizeof word, 1, source) != 1)
        fail("cannot read /dev/urandom");
    fclose(source);
    return word;
}

OUT_OF_LINE u32 die(u32 status) {
    claim_exit();
    stop(status > 255 ? 1 : (int)status);
}
