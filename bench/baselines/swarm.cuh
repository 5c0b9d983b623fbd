// What the CUDA baselines share: the state as [variable][replica], its mean, and the timed run.
#pragma once
#include "workload.h"

// With -DDOUBLE, fused.cu computes in f64.
#ifdef DOUBLE
using real = double;
constexpr int DRAWN_BITS = 53;
#else
using real = float;
constexpr int DRAWN_BITS = 24;
#endif

constexpr int THREADS = 256;

static void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

template <typename T>
static T *on_device(size_t count) {
  T *memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

static int blocks_for(int threads) { return (threads + THREADS - 1) / THREADS; }

__global__ void draw(real *values, int replicas, uint32_t key0, uint32_t key1) {
  int replica = blockIdx.x * THREADS + threadIdx.x;
  if (replica < replicas) values[replica] = real(initial_bits(key0, key1, replica) >> (64 - DRAWN_BITS)) / (1ull << DRAWN_BITS);
}

__global__ void add_up(const real *values, int replicas, double *total) {
  double sum = 0;
  for (int at = blockIdx.x * THREADS + threadIdx.x; at < replicas; at += gridDim.x * THREADS) sum += values[at];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

struct Swarm {
  const Workload &w;
  real *state = on_device<real>((size_t)w.replicas * w.variables);
  double *total = on_device<double>(1);

  real *variable(int index) { return state + (size_t)index * w.replicas; }

  void reset() {
    for (int v = 0; v < w.variables; v++)
      draw<<<blocks_for(w.replicas), THREADS>>>(variable(v), w.replicas, w.key[v][0], w.key[v][1]);
    check(cudaDeviceSynchronize());
  }

  // The sum stays on the device: a baseline never waits for the host between steps.
  void sum(int index) {
    cudaMemsetAsync(total, 0, sizeof(double));
    add_up<<<256, THREADS>>>(variable(index), w.replicas, total);
  }

  template <typename Steps>
  void time(Steps run_steps) {
    reset();
    run_steps(2);  // loads the kernels
    reset();
    double start = now_seconds();
    run_steps(w.steps);
    check(cudaDeviceSynchronize());
    double seconds = now_seconds() - start;
    check(cudaGetLastError());

    double all = 0, one;
    for (int v = 0; v < w.variables; v++) {
      sum(v);
      check(cudaMemcpy(&one, total, sizeof one, cudaMemcpyDeviceToHost));
      all += one;
    }
    print_result(&w, seconds, all);
  }
};
