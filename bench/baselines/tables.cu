// The published design: programs as tables, a thread for each program, and a kernel for each sub-step.
// Usage: tables TABLE flat|shared
//   flat    every program of every replica has its own row, as when a swarm is read from one flat file
//   shared  all replicas read one small table, which is the best case for this design
#include <string.h>

#include "swarm.cuh"

// Each array is [slot][program][replica], or [slot][program] when shared, so that reads coalesce.
struct Tables {
  int replicas, programs, nodes, targets, copies;
  int *enzyme, *target;
  uint8_t *kind;
  float *operand, *ratio;
};

// Pads a production to the length of the longest.
constexpr uint8_t END = 255;

struct Thread {
  const Tables &t;
  int replica = blockIdx.x * THREADS + threadIdx.x, program = blockIdx.y;

  __device__ bool idle() const { return replica >= t.replicas; }
  __device__ size_t own() const { return (size_t)program * t.replicas + replica; }
  __device__ size_t cell(int variable) const { return (size_t)variable * t.replicas + replica; }
  __device__ size_t row(int slot) const {
    return (size_t)(slot * t.programs + program) * t.copies + (t.copies > 1 ? replica : 0);
  }
};

__global__ void feed(float *values, int replicas, const double *total) {
  int replica = blockIdx.x * THREADS + threadIdx.x;
  if (replica < replicas) values[replica] = *total / replicas;
}

__global__ void select_programs(Tables t, const float *state, bool *active) {
  Thread me{t};
  if (me.idle()) return;
  float least = INFINITY;
  for (int n = 0; n < t.nodes; n++)
    if (t.kind[me.row(n)] == VARIABLE) least = fminf(least, fabsf(state[me.cell(t.operand[me.row(n)])]));
  int enzyme = t.enzyme[me.row(0)];
  active[me.own()] = enzyme < 0 || state[me.cell(enzyme)] > least;
}

__global__ void produce(Tables t, const float *state, const bool *active, float *production) {
  Thread me{t};
  if (me.idle() || !active[me.own()]) return;
  float stack[MAX_NODES], top = 0;
  int height = 0;
  for (int n = 0; n < t.nodes; n++) {
    int kind = t.kind[me.row(n)];
    if (kind == END) break;
    if (kind <= VARIABLE) {
      float operand = t.operand[me.row(n)];
      stack[height++] = top;
      top = kind == NUMBER ? operand : state[me.cell(operand)];
    } else {
      float left = stack[--height];
      if (kind == DIV) top = left / top;
      else top = kind == MUL ? left * top : kind == ADD ? left + top : left - top;
    }
  }
  production[me.own()] = top;
}

__global__ void consume(Tables t, float *state, const bool *active) {
  Thread me{t};
  if (me.idle() || !active[me.own()]) return;
  for (int n = 0; n < t.nodes; n++)
    if (t.kind[me.row(n)] == VARIABLE) state[me.cell(t.operand[me.row(n)])] = 0;
}

__global__ void distribute(Tables t, float *state, const bool *active, const float *production) {
  Thread me{t};
  if (me.idle() || !active[me.own()]) return;
  for (int slot = 0; slot < t.targets; slot++) {
    int target = t.target[me.row(slot)];
    if (target >= 0) atomicAdd(&state[me.cell(target)], t.ratio[me.row(slot)] * production[me.own()]);
  }
}

template <typename T>
__global__ void fill(T *values, int count, T value) {
  int at = blockIdx.x * THREADS + threadIdx.x;
  if (at < count) values[at] = value;
}

template <typename T, typename Entry>
static T *column(const Workload &w, int slots, int copies, Entry entry) {
  T *values = on_device<T>((size_t)slots * w.programs * copies);
  for (int slot = 0; slot < slots; slot++)
    for (int p = 0; p < w.programs; p++)
      fill<T><<<blocks_for(copies), THREADS>>>(values + (size_t)(slot * w.programs + p) * copies, copies,
                                               entry(w.program[p], slot));
  return values;
}

static Tables build_tables(const Workload &w, int copies) {
  Tables t{w.replicas, w.programs, 0, 0, copies};
  for (int p = 0; p < w.programs; p++) {
    t.nodes = max(t.nodes, w.program[p].nodes);
    t.targets = max(t.targets, w.program[p].targets);
  }
  t.enzyme = column<int>(w, 1, copies, [](const Program &p, int) { return p.enzyme; });
  t.kind = column<uint8_t>(w, t.nodes, copies, [](const Program &p, int n) { return n < p.nodes ? p.kind[n] : END; });
  t.operand = column<float>(w, t.nodes, copies, [](const Program &p, int n) { return n < p.nodes ? p.operand[n] : 0; });
  t.target = column<int>(w, t.targets, copies, [](const Program &p, int n) { return n < p.targets ? p.target[n] : -1; });
  t.ratio = column<float>(w, t.targets, copies, [](const Program &p, int n) { return n < p.targets ? p.ratio[n] : 0; });
  return t;
}

int main(int argc, char **argv) {
  if (argc != 3) fail("usage: tables TABLE flat|shared");
  Workload w = read_workload(argv[1]);
  Swarm swarm{w};
  Tables t = build_tables(w, strcmp(argv[2], "flat") == 0 ? w.replicas : 1);
  bool *active = on_device<bool>((size_t)w.replicas * w.programs);
  float *production = on_device<float>((size_t)w.replicas * w.programs);
  dim3 grid(blocks_for(w.replicas), w.programs);
  swarm.time([&](int steps) {
    for (int step = 0; step < steps; step++) {
      if (w.fed >= 0) {
        swarm.sum(w.watched);
        feed<<<grid.x, THREADS>>>(swarm.variable(w.fed), w.replicas, swarm.total);
      }
      select_programs<<<grid, THREADS>>>(t, swarm.state, active);
      produce<<<grid, THREADS>>>(t, swarm.state, active, production);
      consume<<<grid, THREADS>>>(t, swarm.state, active);
      distribute<<<grid, THREADS>>>(t, swarm.state, active, production);
    }
  });
}
