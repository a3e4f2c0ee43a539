#include <stdio.h>

int main(void) {
    fputs("A greeting follows.\n", stderr);
    puts("Hello,");
    puts("world");
}
