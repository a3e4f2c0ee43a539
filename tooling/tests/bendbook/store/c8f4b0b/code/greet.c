#include <stdio.h>

int main(int argc, char **argv) {
  printf("hello\n%s\n", argv[1]);
  return 0;
}
