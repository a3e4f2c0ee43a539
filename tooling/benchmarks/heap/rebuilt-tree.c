#include "../twin.h"

enum { DEPTH = 20, ROUNDS = 200 };

static Node nodes[1 << DEPTH], *spare = nodes;

static Tree grow(int depth, u32 seed) {
    if (!depth) return leaf(seed);
    Node *node = spare++;
    node->number = seed;
    node->left = grow(depth - 1, 2 * seed);
    node->right = grow(depth - 1, 2 * seed + 1);
    return (Tree)node;
}

static Tree stir(Tree tree, u32 salt) {
    if (is_leaf(tree)) return leaf(scramble(number_in(tree) + salt));
    Node *node = (Node *)tree, old = *node;
    node->number = old.number + salt;
    node->right = stir(old.left, salt + old.number);
    node->left = stir(old.right, salt ^ old.number);
    return tree;
}

static u32 total(Tree tree) {
    const Node *node = (Node *)tree;
    return is_leaf(tree) ? number_in(tree) : total(node->left) * 3 + total(node->right) + node->number;
}

int main(void) {
    Tree tree = grow(DEPTH, 1);
    for (u32 round = 0, salt = 1; round < ROUNDS; round++, salt = scramble(salt + 1)) tree = stir(tree, salt);
    printf("%u\n", total(tree));
}
