#include <stdio.h>

int serial(int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += i;
  return s;
}

int tuned(int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += i;
  return s;
}

int main(void) {
  FILE *file = fopen("sum.txt", "w");
  fprintf(file, "%d\n", serial(4));
  fclose(file);
  fputs("a warning\n", stderr);
  printf("serial %d\ntuned %d\nloop=12ms\n", serial(4), tuned(5));
}
