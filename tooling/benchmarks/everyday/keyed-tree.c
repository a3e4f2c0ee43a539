#include "../twin.h"

static Node nodes[1 << 14], *spare = nodes;

static const Node *grow(int depth, u32 least) {
    if (!depth) return NULL;
    Node *node = spare++;
    node->number = least + (4u << (depth - 1));
    node->left = (Tree)grow(depth - 1, least);
    node->right = (Tree)grow(depth - 1, node->number);
    return node;
}

static u32 weigh(const Node *node, u32 salt) {
    return node ? weigh((Node *)node->left, salt) + (node->number ^ salt) + weigh((Node *)node->right, salt) : 0;
}

static u32 floor_of(const Node *node, u32 sought) {
    u32 best = 0;
    while (node) {
        if (sought < node->number) node = (Node *)node->left;
        else best = node->number, node = (Node *)node->right;
    }
    return best;
}

int main(void) {
    const Node *tree = grow(14, 0);
    u32 sum = 0;
    for (u32 reader = 0; reader < 1 << 14; reader++) {
        sum += weigh(tree, reader);
        for (u32 search = 0; search < 200; search++) sum += floor_of(tree, scramble(reader * 200 + search) & 65535);
    }
    printf("%u\n", sum);
}
