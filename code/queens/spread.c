/* How unequal the leaves are, counted in queens placed. */
#include <stdio.h>

#include "../loops/queens.h"

enum { GROUP = 32 };

int main(void) {
    uint32_t live = 0, least = UINT32_MAX, most = 0;
    uint64_t work = 0, occupied = 0;
    for (uint32_t first = 0; first < LEAVES; first += GROUP) {
        uint32_t longest = 0;
        for (uint32_t index = first; index < first + GROUP; index++) {
            uint32_t nodes = leaf(index).nodes;
            work += nodes;
            live += nodes > 0;
            if (nodes > longest) longest = nodes;
            if (nodes && nodes < least) least = nodes;
        }
        occupied += (uint64_t)GROUP * longest; /* all wait for the longest */
        if (longest > most) most = longest;
    }
    printf("leaves with any work: %u of %u\n", live, LEAVES);
    printf("queens placed by one of those: %u to %u\n", least, most);
    printf("groups of %u in step are busy for %u%% of their time\n", GROUP, (unsigned)(100 * work / occupied));
}
