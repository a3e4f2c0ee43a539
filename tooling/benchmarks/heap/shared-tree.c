#include "../twin.h"

enum { DEPTH = 14, SAMPLES = 1 << 15 };

static Node nodes[1 << DEPTH], *spare = nodes;

static Tree grow(int depth, u32 seed) {
    if (!depth) return leaf(scramble(seed) % 1000);
    Node *node = spare++;
    node->number = scramble(seed);
    node->left = grow(depth - 1, 2 * seed);
    node->right = grow(depth - 1, 2 * seed + 1);
    return (Tree)node;
}

static u32 weigh(Tree tree, u32 sample) {
    if (is_leaf(tree)) return number_in(tree) * sample;
    const Node *node = (Node *)tree;
    return weigh(node->left, sample + node->number) ^ weigh(node->right, sample ^ node->number);
}

int main(void) {
    Tree tree = grow(DEPTH, 1);
    u32 sum = 0;
    for (u32 sample = 0; sample < SAMPLES; sample++) sum += weigh(tree, scramble(sample));
    printf("%u\n", sum);
}
