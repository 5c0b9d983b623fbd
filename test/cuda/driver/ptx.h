// An interpreter of the PTX that Vesicle writes. It refuses every other instruction, and every access out of bounds.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace ptx {

using Word = uint64_t;
using Words = std::vector<std::string>;

// Memory and registers begin as this, so that a read before a write shows.
constexpr uint8_t JUNK = 0xcd;

template <class To, class From> To as(From value) {
  Word bits = 0;
  To result;
  std::memcpy(&bits, &value, sizeof value);
  std::memcpy(&result, &bits, sizeof result);
  return result;
}

inline Words split(std::string text, const std::string &separators) {
  for (char &each : text)
    if (separators.find(each) != std::string::npos) each = ' ';
  std::istringstream stream(text);
  Words words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

using Compute = Word (*)(Word, Word, Word);

// `T` is the type of the operands, which are called a, b and c.
#define ON(T, result)                                                \
  [](Word x, Word y, Word z) {                                       \
    [[maybe_unused]] T a = as<T>(x), b = as<T>(y), c = as<T>(z);     \
    return as<Word>(result);                                         \
  }

template <class T> void addComparisons(std::map<std::string, Compute> &all, const std::string &type) {
  all["setp.lt." + type] = ON(T, a < b);
  all["setp.le." + type] = ON(T, a <= b);
  all["setp.gt." + type] = ON(T, a > b);
  all["setp.ge." + type] = ON(T, a >= b);
  all["setp.eq." + type] = ON(T, a == b);
  all[(type == "u32" ? "setp.ne." : "setp.neu.") + type] = ON(T, a != b);
  all["selp." + type] = ON(Word, c ? a : b);
  all["mov." + type] = ON(T, a);
}

template <class T> void addFloats(std::map<std::string, Compute> &all, const std::string &type) {
  addComparisons<T>(all, type);
  all["add.rn." + type] = ON(T, a + b);
  all["sub.rn." + type] = ON(T, a - b);
  all["mul.rn." + type] = ON(T, a * b);
  all["div.rn." + type] = ON(T, a / b);
  all["fma.rn." + type] = ON(T, std::fma(a, b, c));
  all["sqrt.rn." + type] = ON(T, std::sqrt(a));
  all["neg." + type] = ON(T, -a);
  all["abs." + type] = ON(T, std::fabs(a));
  all["min." + type] = ON(T, a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b));
  all["max." + type] = ON(T, a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b));
  all["cvt.rmi." + type + "." + type] = ON(T, std::floor(a));
  all["cvt.rpi." + type + "." + type] = ON(T, std::ceil(a));
  all["cvt.rn." + type + ".u32"] = ON(uint32_t, T(a));
  all["cvt.rzi.u32." + type] = ON(T, a != a && sizeof a == 8 ? 1u << 31 : a >= 0x1p32 ? ~0u : a > 0 ? uint32_t(a) : 0u);
}

inline std::map<std::string, Compute> computations() {
  using U = uint32_t;
  std::map<std::string, Compute> all = {
      {"add.u32", ON(U, a + b)},
      {"sub.u32", ON(U, a - b)},
      {"mul.lo.u32", ON(U, a * b)},
      {"mad.lo.u32", ON(U, a * b + c)},
      {"mul.hi.u32", ON(U, U(Word(a) * b >> 32))},
      {"mad.wide.u32", ON(Word, Word(U(a)) * U(b) + c)},
      {"div.u32", ON(U, b ? a / b : ~0u)},
      {"rem.u32", ON(U, b ? a % b : ~0u)},
      {"and.b32", ON(U, a & b)},
      {"or.b32", ON(U, a | b)},
      {"xor.b32", ON(U, a ^ b)},
      {"not.b32", ON(U, ~a)},
      {"popc.b32", ON(U, __builtin_popcount(a))},
      {"shl.b32", ON(U, b < 32 ? a << b : 0)},
      {"shr.u32", ON(U, b < 32 ? a >> b : 0)},
      {"min.u32", ON(U, a < b ? a : b)},
      {"max.u32", ON(U, a > b ? a : b)},
      {"cas.b32", ON(U, a == b ? c : a)},
      {"mov.b32", ON(U, a)},
      {"mov.pred", ON(U, a)},
      // Each thread is a warp of its own here.
      {"vote.sync.any.pred", ON(U, a)},
      {"and.pred", ON(U, a & b)},
      {"or.pred", ON(U, a | b)},
      {"xor.pred", ON(U, a ^ b)},
      {"not.pred", ON(U, a ^ 1)},
      {"cvt.f64.f32", ON(float, double(a))},
      {"cvt.rn.f32.f64", ON(double, float(a))},
  };
  addComparisons<U>(all, "u32");
  addFloats<float>(all, "f32");
  addFloats<double>(all, "f64");
  return all;
}

enum Kind { COMPUTE, JOIN, HALVE, LOAD, STORE, ATOMIC, JUMP, CALL, BARRIER, RETURN };
enum Space { GLOBAL, SHARED, PARAMETER };

struct Function;

struct Instruction {
  Kind kind = COMPUTE;
  Compute compute = nullptr;
  // Slots of the frame, in the order in which they are written. An address takes two: its base and its offset.
  std::vector<int> operands;
  Space space = GLOBAL;
  int bytes = 4;
  // A jump is taken if its predicate has this value.
  Word wanted = 1;
  std::string label;
  size_t target = 0;
  const Function *callee = nullptr;
};

// The first slots of a frame. Each has x, y and z.
const Words SPECIALS = {"%tid", "%ntid", "%ctaid", "%nctaid"};

struct Function {
  std::vector<Instruction> code;
  // Registers and immediates.
  std::vector<Word> frame;
  // The result, and then the arguments.
  std::vector<int> parameters;
};

struct Module {
  std::map<std::string, Function> functions;
  size_t sharedBytes = 0;

  explicit Module(const std::string &text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) read(split(line, ",;()[]{}"), line);
  }

private:
  Function *function = nullptr;
  std::map<std::string, int> slots;
  std::map<std::string, size_t> labels, sharedOffsets;

  int slotOf(const std::string &name) {
    auto [entry, isNew] = slots.emplace(name, function->frame.size());
    if (!isNew) return entry->second;
    Word value = 0x0101010101010101u * JUNK;
    if (name == "arguments") value = 0;
    else if (sharedOffsets.count(name)) value = sharedOffsets[name];
    else if (name.rfind("0f", 0) == 0 || name.rfind("0d", 0) == 0) value = std::stoull(name.substr(2), nullptr, 16);
    else if (name[0] != '%') value = std::stoull(name);
    function->frame.push_back(value);
    return entry->second;
  }

  void begin(const std::string &name) {
    function = &functions[name];
    slots.clear();
    labels.clear();
    for (auto &special : SPECIALS)
      for (auto axis : {".x", ".y", ".z"}) slotOf(special + axis);
  }

  void read(const Words &words, const std::string &line) {
    if (line == "}")
      for (auto &each : function->code)
        if (each.kind == JUMP) each.target = labels.at(each.label);
    if (words.empty()) return;
    const std::string &first = words[0];
    if (first == ".shared") {
      sharedOffsets[words[4]] = sharedBytes;
      sharedBytes += (std::stoul(words[5]) + 15) / 16 * 16;
    } else if (first == ".func" || first == ".visible") {
      begin(words[first == ".func" ? 4 : 2]);
      for (auto &word : words)
        if (word[0] == '%') function->parameters.push_back(slotOf(word));
    } else if (first.back() == ':') labels[first.substr(0, first.size() - 1)] = function->code.size();
    else if (first[0] != '.') function->code.push_back(instructionOf(words, line));
  }

  Instruction instructionOf(const Words &words, const std::string &line) {
    static const auto all = computations();
    const std::string &name = words[0];
    const Words parts = split(name, ".");
    Instruction result;
    if (name == "bra" || name[0] == '@') {
      result.kind = JUMP;
      result.wanted = name[1] != '!';
      result.operands = {slotOf(name == "bra" ? "1" : name.substr(name.find('%')))};
      result.label = words.back();
      return result;
    }
    for (size_t at = 1; at < words.size(); at++) {
      if (name == "call" && at == 2) result.callee = &functions.at(words[at]);
      else
        for (auto &each : split(words[at], "+")) result.operands.push_back(slotOf(each));
    }
    result.space = name.find(".shared") != name.npos ? SHARED : name.find(".param") != name.npos ? PARAMETER : GLOBAL;
    result.bytes = parts.back().substr(1) == "64" ? 8 : 4;
    if (name == "ret") result.kind = RETURN;
    else if (name == "call") result.kind = CALL;
    else if (name == "bar.sync") result.kind = BARRIER;
    else if (name == "mov.b64") result.kind = line.find("mov.b64 {") == line.npos ? JOIN : HALVE;
    else if (parts[0] == "ld") result.kind = LOAD;
    else if (parts[0] == "st") result.kind = STORE;
    else {
      result.kind = parts[0] == "atom" ? ATOMIC : COMPUTE;
      auto found = all.find(result.kind == ATOMIC ? parts[2] + "." + parts[3] : name);
      if (found == all.end()) throw std::runtime_error("unknown instruction " + name);
      result.compute = found->second;
      result.operands.resize(5, 0);
    }
    return result;
  }
};

struct Workgroup {
  const uint8_t *arguments;
  std::function<bool(Word address, size_t bytes)> isAllocated;
  std::vector<uint8_t> shared;
  // Of each thread. A workgroup finds what the one before it left there.
  std::vector<std::vector<Word>> frames;

  uint8_t *at(Space space, Word address, size_t bytes) {
    if (space == PARAMETER) return const_cast<uint8_t *>(arguments) + address;
    bool isInside = space == SHARED ? address + bytes <= shared.size() : isAllocated(address, bytes);
    if (!isInside || address % bytes != 0) throw std::runtime_error("an access is out of bounds or misaligned");
    return space == SHARED ? shared.data() + address : reinterpret_cast<uint8_t *>(address);
  }

  // Runs one thread up to its next barrier. Gives where it goes on, or 0 at its end.
  size_t run(const Function &function, Word *r, size_t next) {
    for (;;) {
      const Instruction &now = function.code[next++];
      const int *o = now.operands.data(), count = now.operands.size();
      switch (now.kind) {
      case COMPUTE: r[o[0]] = now.compute(r[o[1]], r[o[2]], r[o[3]]); break;
      case JOIN: r[o[0]] = r[o[1]] | r[o[2]] << 32; break;
      case HALVE: r[o[0]] = uint32_t(r[o[2]]), r[o[1]] = r[o[2]] >> 32; break;
      case JUMP: next = r[o[0]] == now.wanted ? now.target : next; break;
      case BARRIER: return next;
      case RETURN: return 0;
      case LOAD: {
        uint8_t *from = at(now.space, r[o[count - 2]] + r[o[count - 1]], now.bytes * (count - 2));
        for (int k = 0; k < count - 2; k++) r[o[k]] = 0, std::memcpy(&r[o[k]], from + k * now.bytes, now.bytes);
        break;
      }
      case STORE: {
        uint8_t *to = at(now.space, r[o[0]] + r[o[1]], now.bytes * (count - 2));
        for (int k = 0; k < count - 2; k++) std::memcpy(to + k * now.bytes, &r[o[k + 2]], now.bytes);
        break;
      }
      case ATOMIC: {
        auto *word = reinterpret_cast<uint32_t *>(at(now.space, r[o[1]] + r[o[2]], 4));
        r[o[0]] = *word;
        *word = now.compute(*word, r[o[3]], r[o[4]]);
        break;
      }
      case CALL: {
        std::vector<Word> frame = now.callee->frame;
        for (int k = 1; k < count; k++) frame[now.callee->parameters[k]] = r[o[k]];
        run(*now.callee, frame.data(), 0);
        r[o[0]] = frame[now.callee->parameters[0]];
      }
      }
    }
  }

  // The threads take turns, the last first, so that code which counts on their order fails.
  void runAll(const Function &kernel, unsigned threads, unsigned x, unsigned y, unsigned width, unsigned height) {
    frames.resize(threads, kernel.frame);
    std::memset(shared.data(), JUNK, shared.size());
    for (unsigned thread = 0; thread < threads; thread++) {
      const Word specials[] = {thread, 0, 0, threads, 1, 1, x, y, 0, width, height, 1};
      std::memcpy(frames[thread].data(), specials, sizeof specials);
    }
    size_t start = 0;
    do {
      size_t end = run(kernel, frames[threads - 1].data(), start);
      for (unsigned thread = threads - 1; thread-- > 0;)
        if (run(kernel, frames[thread].data(), start) != end) throw std::runtime_error("threads part at a barrier");
      start = end;
    } while (start != 0);
  }
};

} // namespace ptx
