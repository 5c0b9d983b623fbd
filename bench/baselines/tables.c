// The published design on one core: programs as tables, and a pass for each sub-step, in f64.
// Usage: tables TABLE flat|shared
//   flat    every program of every replica has its own row, and a pass covers the whole swarm, as published
//   shared  all replicas read one small table, and each takes all four passes while it is in the cache
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "workload.h"

typedef struct {
  int kind, variable;
  double number;
} Node;

typedef struct {
  int variable;
  double ratio;
} Share;

// The nodes and shares of a row end where those of the next begin.
typedef struct {
  int enzyme, first_node, first_share;
} Row;

typedef struct {
  int count;
  Row *rows;
  Node *nodes;
  Share *shares;
  bool *active;
  double *production;
} Tables;

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) fail("out of memory");
  return memory;
}

static Tables build_tables(const Workload *w, int copies) {
  size_t count = (size_t)copies * w->programs;
  Tables t = {(int)count,
              allocate(count + 1, sizeof(Row)),
              allocate(count * MAX_NODES, sizeof(Node)),
              allocate(count * MAX_TARGETS, sizeof(Share)),
              allocate(count, sizeof(bool)),
              allocate(count, sizeof(double))};
  int node = 0, share = 0;
  for (int row = 0; row < t.count; row++) {
    const Program *p = &w->program[row % w->programs];
    int home = row / w->programs * w->variables;
    t.rows[row] = (Row){p->enzyme < 0 ? -1 : home + p->enzyme, node, share};
    for (int n = 0; n < p->nodes; n++) t.nodes[node++] = (Node){p->kind[n], home + (int)p->operand[n], p->operand[n]};
    for (int s = 0; s < p->targets; s++) t.shares[share++] = (Share){home + p->target[s], p->ratio[s]};
  }
  t.rows[t.count] = (Row){-1, node, share};
  return t;
}

static void select_programs(const Tables *t, const double *state) {
  for (int row = 0; row < t->count; row++) {
    double least = INFINITY;
    for (int n = t->rows[row].first_node; n < t->rows[row + 1].first_node; n++) {
      if (t->nodes[n].kind != VARIABLE) continue;
      double size = fabs(state[t->nodes[n].variable]);
      least = size < least ? size : least;
    }
    t->active[row] = t->rows[row].enzyme < 0 || state[t->rows[row].enzyme] > least;
  }
}

static void produce(const Tables *t, const double *state) {
  for (int row = 0; row < t->count; row++) {
    if (!t->active[row]) continue;
    double stack[MAX_NODES], top = 0;
    int height = 0;
    for (int n = t->rows[row].first_node; n < t->rows[row + 1].first_node; n++) {
      const Node *node = &t->nodes[n];
      switch (node->kind) {
        case NUMBER: stack[height++] = top, top = node->number; break;
        case VARIABLE: stack[height++] = top, top = state[node->variable]; break;
        case ADD: top = stack[--height] + top; break;
        case SUB: top = stack[--height] - top; break;
        case MUL: top = stack[--height] * top; break;
        case DIV: top = stack[--height] / top; break;
      }
    }
    t->production[row] = top;
  }
}

static void consume(const Tables *t, double *state) {
  for (int row = 0; row < t->count; row++) {
    if (!t->active[row]) continue;
    for (int n = t->rows[row].first_node; n < t->rows[row + 1].first_node; n++)
      if (t->nodes[n].kind == VARIABLE) state[t->nodes[n].variable] = 0;
  }
}

static void distribute(const Tables *t, double *state) {
  for (int row = 0; row < t->count; row++) {
    if (!t->active[row]) continue;
    for (int s = t->rows[row].first_share; s < t->rows[row + 1].first_share; s++)
      state[t->shares[s].variable] += t->shares[s].ratio * t->production[row];
  }
}

static void feed(const Workload *w, double *state) {
  double total = 0;
  for (int replica = 0; replica < w->replicas; replica++) total += state[(size_t)replica * w->variables + w->watched];
  for (int replica = 0; replica < w->replicas; replica++)
    state[(size_t)replica * w->variables + w->fed] = total / w->replicas;
}

int main(int argc, char **argv) {
  if (argc != 3) fail("usage: tables TABLE flat|shared");
  Workload w = read_workload(argv[1]);
  int copies = strcmp(argv[2], "flat") == 0 ? w.replicas : 1;
  Tables t = build_tables(&w, copies);
  size_t cells = (size_t)w.replicas * w.variables;
  double *state = allocate(cells, sizeof(double));
  for (size_t cell = 0; cell < cells; cell++) {
    const uint32_t *key = w.key[cell % w.variables];
    state[cell] = (initial_bits(key[0], key[1], cell / w.variables) >> 11) * 0x1p-53;
  }

  double start = now_seconds();
  for (int step = 0; step < w.steps; step++) {
    if (w.fed >= 0) feed(&w, state);
    for (double *own = state; own < state + cells; own += (size_t)copies * w.variables) {
      select_programs(&t, own);
      produce(&t, own);
      consume(&t, own);
      distribute(&t, own);
    }
  }
  double seconds = now_seconds() - start, total = 0;
  for (size_t cell = 0; cell < cells; cell++) total += state[cell];
  print_result(&w, seconds, total);
}
