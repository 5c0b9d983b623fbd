// The ceiling: ring24.xml written out by hand, a thread for each replica, with its variables in registers.
// Usage: fused TABLE
#include "swarm.cuh"

constexpr int RING = 24, ENZYMES = 8;

template <bool FEEDBACK>
__global__ void __launch_bounds__(THREADS) ring(real *state, int replicas, int steps, const double *total) {
  int replica = blockIdx.x * THREADS + threadIdx.x;
  if (replica >= replicas) return;
  real *home = state + replica;
  real v[RING], e[ENZYMES];
#pragma unroll
  for (int i = 0; i < RING; i++) v[i] = home[(size_t)i * replicas];
#pragma unroll
  for (int i = 0; i < ENZYMES; i++) e[i] = home[(size_t)(RING + i) * replicas];
  if (FEEDBACK) home[(size_t)RING * replicas] = e[0] = *total / replicas;

  for (int step = 0; step < steps; step++) {
    bool active[RING];
    real production[RING];
#pragma unroll
    for (int i = 0; i < RING; i++) {
      real a = v[i], b = v[(i + 1) % RING];
      active[i] = e[i % ENZYMES] > fmin(fabs(a), fabs(b));
      production[i] = real(0.25) * a * b + real(0.3);
    }
#pragma unroll
    for (int i = 0; i < RING; i++)
      if (active[i] || active[(i + RING - 1) % RING]) v[i] = 0;
#pragma unroll
    for (int i = 0; i < RING; i++) {
      if (active[i]) {
        v[(i + 21) % RING] += real(0.6) * production[i];
        v[(i + 17) % RING] += real(0.4) * production[i];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < RING; i++) home[(size_t)i * replicas] = v[i];
}

int main(int argc, char **argv) {
  if (argc != 2) fail("usage: fused TABLE");
  Workload w = read_workload(argv[1]);
  if (w.variables != RING + ENZYMES || w.programs != RING) fail("this kernel is ring24.xml, and the table is not");
  Swarm swarm{w};
  int blocks = blocks_for(w.replicas);
  swarm.time([&](int steps) {
    if (w.fed < 0) return ring<false><<<blocks, THREADS>>>(swarm.state, w.replicas, steps, nullptr);
    for (int step = 0; step < steps; step++) {
      swarm.sum(w.watched);
      ring<true><<<blocks, THREADS>>>(swarm.state, w.replicas, 1, swarm.total);
    }
  });
}
