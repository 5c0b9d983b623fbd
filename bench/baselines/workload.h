// What every baseline reads and prints. The file is written by bench/model-table.ts.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

enum { MAX_VARIABLES = 64, MAX_PROGRAMS = 64, MAX_NODES = 16, MAX_TARGETS = 4 };
enum { NUMBER, VARIABLE, ADD, SUB, MUL, DIV };

typedef struct {
  int enzyme;  // -1 for none
  int nodes;   // the production, in postfix
  int kind[MAX_NODES];
  double operand[MAX_NODES];
  int targets;
  int target[MAX_TARGETS];
  double ratio[MAX_TARGETS];
} Program;

typedef struct {
  int replicas, steps, variables, programs;
  // Before each step the variable `fed` becomes the swarm's mean of `watched`. Both are -1 without feedback.
  int watched, fed;
  uint32_t key[MAX_VARIABLES][2];
  Program program[MAX_PROGRAMS];
} Workload;

static void fail(const char *why) {
  fprintf(stderr, "%s\n", why);
  exit(1);
}

static double read_number(FILE *file, double most) {
  double value;
  if (fscanf(file, "%lf", &value) != 1 || value > most) fail("the model table is malformed or too large");
  return value;
}

static Workload read_workload(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file) fail("cannot open the model table");
  Workload w;
  w.replicas = (int)read_number(file, 1 << 24);
  w.steps = (int)read_number(file, INT32_MAX);
  w.variables = (int)read_number(file, MAX_VARIABLES);
  w.programs = (int)read_number(file, MAX_PROGRAMS);
  w.watched = (int)read_number(file, w.variables - 1);
  w.fed = (int)read_number(file, w.variables - 1);
  for (int v = 0; v < w.variables; v++)
    for (int word = 0; word < 2; word++) w.key[v][word] = (uint32_t)read_number(file, UINT32_MAX);
  for (Program *p = w.program; p < w.program + w.programs; p++) {
    p->enzyme = (int)read_number(file, w.variables - 1);
    p->nodes = (int)read_number(file, MAX_NODES);
    for (int n = 0; n < p->nodes; n++) {
      p->kind[n] = (int)read_number(file, DIV);
      p->operand[n] = read_number(file, 1e308);
    }
    p->targets = (int)read_number(file, MAX_TARGETS);
    for (int t = 0; t < p->targets; t++) {
      p->target[t] = (int)read_number(file, w.variables - 1);
      p->ratio[t] = read_number(file, 1e308);
    }
  }
  fclose(file);
  return w;
}

// Vesicle's own draw, Threefry-2x32-20 at step 0, so that all start from the same state.
ANYWHERE static inline uint64_t initial_bits(uint32_t key0, uint32_t key1, uint32_t replica) {
  const int rotations[8] = {13, 15, 26, 6, 17, 29, 16, 24};
  const uint32_t schedule[3] = {key0, key1, 0x1bd11bdau ^ key0 ^ key1};
  uint32_t x = replica + key0, y = key1;
  for (int round = 0; round < 20; round++) {
    x += y;
    y = ((y << rotations[round % 8]) | (y >> (32 - rotations[round % 8]))) ^ x;
    if (round % 4 == 3) {
      int injection = round / 4 + 1;
      x += schedule[injection % 3];
      y += schedule[(injection + 1) % 3] + injection;
    }
  }
  return (uint64_t)x << 32 | y;
}

static double now_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

// The mean of all final values shows that a baseline computed the same thing as Vesicle.
static void print_result(const Workload *w, double seconds, double total) {
  printf("{\"programsPerSecond\": %.17g, \"mean\": %.17g}\n", (double)w->replicas * w->programs * w->steps / seconds,
         total / w->replicas / w->variables);
}
