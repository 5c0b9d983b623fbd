// A stand-in for NVIDIA's driver, whose cards are the interpreter of ptx.h. Tests set it up through the environment:
//   MOCK_CARDS, MOCK_VERSION, MOCK_BYTES   what there is
//   MOCK_LOST_AT, MOCK_HUNG_AT             the launch at which the first card fails
#include "ptx.h"
#include <chrono>
#include <cstdio>
#include <cstdlib>

using ptx::Word;

enum { OK = 0, INVALID = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, NO_CONTEXT = 201, BAD_PTX = 218, NOT_READY = 600, FAULT = 700 };

static double setting(const char *name, double otherwise) { return getenv(name) ? atof(getenv(name)) : otherwise; }

static double nowMs() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

static std::vector<int> visibleCards() {
  std::vector<int> cards;
  if (const char *list = getenv("CUDA_VISIBLE_DEVICES"))
    for (auto &word : ptx::split(list, ",")) cards.push_back(std::stoi(word));
  else
    for (int card = 0; card < setting("MOCK_CARDS", 1); card++) cards.push_back(card);
  return cards;
}

// A context is its card's number plus 1, and is current in one thread.
static thread_local Word context = 0;
static std::map<Word, size_t> allocations;
static size_t allocatedBytes = 0;
static int fault = OK, launches = 0;
static bool isHung = false;

static bool isAllocated(Word address, size_t bytes) {
  auto after = allocations.upper_bound(address);
  return after != allocations.begin() && (--after, address + bytes <= after->first + after->second);
}

static void *pointer(Word address) { return reinterpret_cast<void *>(address); }

#define NEEDS_CONTEXT if (!context || fault) return context ? fault : NO_CONTEXT

static int copy(void *to, const void *from, Word onCard, size_t bytes) {
  NEEDS_CONTEXT;
  if (!isAllocated(onCard, bytes)) return INVALID;
  return memcpy(to, from, bytes), OK;
}

extern "C" {

int cuGetErrorString(int status, const char **text) {
  *text = status == OUT_OF_MEMORY ? "out of memory" : status == FAULT ? "an illegal memory access was encountered" : nullptr;
  return OK;
}

int cuInit(unsigned) { return visibleCards().empty() ? NO_DEVICE : OK; }
int cuDriverGetVersion(int *version) { return *version = setting("MOCK_VERSION", 12040), OK; }
int cuDeviceGetCount(int *count) { return *count = visibleCards().size(), OK; }
int cuDeviceGet(int *card, int ordinal) { return *card = visibleCards().at(ordinal), OK; }
int cuDeviceGetName(char *name, int bytes, int card) { return snprintf(name, bytes, "Mock card %d", card), OK; }
int cuDeviceGetPCIBusId(char *name, int bytes, int card) { return snprintf(name, bytes, "0000:%02X:00.0", 0xa0 + card), OK; }
int cuDeviceGetAttribute(int *value, int key, int) { return *value = key == 75 ? 9 : 2, OK; }
int cuDeviceTotalMem_v2(size_t *bytes, int) { return *bytes = setting("MOCK_BYTES", 4e9), OK; }
int cuDevicePrimaryCtxRetain(Word *handle, int card) { return *handle = card + 1, OK; }
int cuDevicePrimaryCtxRelease(int) { return fault = OK; }
int cuCtxSetCurrent(Word handle) { return context = handle, OK; }

int cuModuleLoadDataEx(ptx::Module **module, const char *text, unsigned, int *, Word *options) {
  NEEDS_CONTEXT;
  try {
    return *module = new ptx::Module(text), OK;
  } catch (const std::exception &error) {
    return snprintf(static_cast<char *>(pointer(options[0])), options[1], "%s", error.what()), BAD_PTX;
  }
}

int cuModuleGetFunction(ptx::Module **kernel, ptx::Module *module, const char *name) {
  return *kernel = module, module->functions.count(name) ? OK : INVALID;
}

int cuModuleUnload(ptx::Module *module) { return delete module, OK; }

// A kernel can reach this memory too.
int cuMemAllocHost_v2(Word *address, size_t bytes) {
  *address = reinterpret_cast<Word>(memset(malloc(bytes), ptx::JUNK, bytes));
  return allocations[*address] = bytes, OK;
}

int cuMemFreeHost(Word address) { return allocations.erase(address) ? (free(pointer(address)), OK) : INVALID; }

int cuMemAlloc_v2(Word *address, size_t bytes) {
  NEEDS_CONTEXT;
  if (bytes == 0) return INVALID;
  if (allocatedBytes + bytes > setting("MOCK_BYTES", 4e9)) return OUT_OF_MEMORY;
  allocatedBytes += bytes;
  return cuMemAllocHost_v2(address, bytes);
}

int cuMemFree_v2(Word address) {
  NEEDS_CONTEXT;
  if (!allocations.count(address)) return INVALID;
  allocatedBytes -= allocations[address];
  return cuMemFreeHost(address);
}

int cuMemsetD8Async(Word to, uint8_t value, size_t bytes, Word) {
  NEEDS_CONTEXT;
  return isAllocated(to, bytes) ? (memset(pointer(to), value, bytes), OK) : INVALID;
}

int cuMemcpyHtoD_v2(Word to, void *from, size_t bytes) { return copy(pointer(to), from, to, bytes); }
int cuMemcpyDtoH_v2(void *to, Word from, size_t bytes) { return copy(to, pointer(from), from, bytes); }
int cuMemcpyHtoDAsync_v2(Word to, void *from, size_t bytes, Word) { return cuMemcpyHtoD_v2(to, from, bytes); }
int cuMemcpyDtoHAsync_v2(void *to, Word from, size_t bytes, Word) { return cuMemcpyDtoH_v2(to, from, bytes); }

int cuLaunchKernel(ptx::Module *module, unsigned width, unsigned height, unsigned, unsigned threads, unsigned, unsigned,
                   unsigned, Word, uint8_t **parameters, void *) {
  NEEDS_CONTEXT;
  if (width == 0 || height == 0 || height > 65535) return INVALID;
  launches++;
  if (context == 1 && launches == setting("MOCK_HUNG_AT", 0)) isHung = true;
  try {
    if (context == 1 && launches == setting("MOCK_LOST_AT", 0)) return fault = FAULT, OK;
    ptx::Workgroup workgroup{parameters[0], isAllocated, std::vector<uint8_t>(module->sharedBytes), {}};
    for (unsigned y = 0; y < height; y++)
      for (unsigned x = 0; x < width; x++) workgroup.runAll(module->functions.at("kernel"), threads, x, y, width, height);
  } catch (const std::exception &error) {
    fprintf(stderr, "the mock card: %s\n", error.what());
    fault = FAULT;
  }
  // As on a card, a kernel's fault shows only in a later call.
  return OK;
}

int cuStreamQuery(Word) {
  NEEDS_CONTEXT;
  return isHung ? NOT_READY : OK;
}

int cuEventCreate(double **event, unsigned) { return *event = new double, OK; }
int cuEventRecord(double *event, Word) { return *event = nowMs(), OK; }
int cuEventElapsedTime(float *ms, double *start, double *end) { return *ms = *end - *start, OK; }
int cuEventDestroy_v2(double *event) { return delete event, OK; }
}
