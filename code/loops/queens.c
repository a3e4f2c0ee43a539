#include <stdio.h>

#include "queens.h"

int main(void) {
    Count all = {0, 0};
    for (uint32_t index = 0; index < LEAVES; index++) {
        Count one = leaf(index);
        all.solutions += one.solutions;
        all.nodes += one.nodes;
    }
    printf("%u\n", all.solutions * 2654435761u ^ all.nodes);
}
