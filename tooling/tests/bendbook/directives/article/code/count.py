import sys
import time

n = int(sys.argv[1])
numbers = list(range(n))
start = time.perf_counter_ns()
count = sum(number % 3 == 0 for number in numbers)
each = time.perf_counter_ns() - start
print(f"count={count} loop={each} ns rate={4 * n / each:.4f} GB/s")
