#include "../twin.h"

enum { LINES = 1 << 21 };

static char *spell(char *text, u32 count, u32 first, u32 kinds, u32 seed) {
    for (; count--; seed = scramble(seed)) *text++ = (char)(first + seed % kinds);
    return text;
}

static void write_line(char *text, const char *pattern, u32 seed) {
    for (; *pattern; pattern++, seed = scramble(seed + 1)) {
        if (*pattern == 'w') text = spell(text, 2 + seed % 7, 'a', 26, seed);
        else if (*pattern == '#') text = spell(text, 1 + seed % 4, '0', 10, seed);
        else *text++ = *pattern;
    }
    *text = 0;
}

static u32 read_line(const char *text) {
    u32 token = 0, sum = 0;
    for (u32 code; (code = (u32)*text); text++) {
        if (code - 'a' < 26) token = token * 33 + code;
        else if (code - '0' < 10) token = token * 10 + code - '0';
        else sum = sum * 31 + (token ^ code), token = 0;
    }
    return token + sum;
}

int main(void) {
    char text[256];
    u32 sum = 0;
    for (u32 line = 0; line < LINES; line++) {
        write_line(text, "w, w: # of # w; w (#) w w-w #.", scramble(line + 1));
        sum += read_line(text);
    }
    printf("%u\n", sum);
}
