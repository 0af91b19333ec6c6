// The state of the simulated machine, and the units that act on it.

#ifndef NIR_LIB_EXECUTION_VALHALL_WARP_H
#define NIR_LIB_EXECUTION_VALHALL_WARP_H

#include "Numbers.h"
#include "Scoreboard.h"
#include "nir/Execution/FixedFunction/Stages.h"
#include "nir/Target/Mali/Object/Object.h"
#include "nir/Target/Mali/Valhall/Instruction.h"

namespace nir::valhall::sim {

using exec::Bytes;
using exec::Word4;

/// One value for each lane.
using Lanes = std::array<uint32_t, WarpSize>;

/// The parts of the address space that are not the scenario's buffers.
enum class Region : uint8_t {
  ThreadLocal = 1,
  Shared,
  Uniforms,
  ConstantData,
  PilotOutput,
  VertexOutput, ///< A record every `VertexRecordSpan` bytes.
  SamplePositions,
  Nowhere, ///< Where texels outside an image are.
};

inline constexpr uint32_t RegionStart = 0x40000000;
inline constexpr uint32_t VertexRecordSpan = 4096;
inline constexpr unsigned DriverTable = 0;
inline constexpr unsigned VertexOutputTable = 61;
inline constexpr unsigned DescriptorsTable = 62;
/// The low word of a render target's blend descriptor, less its number.
inline constexpr uint32_t BlendDescriptorTag = 0xB1E4D000;

/// The copy of the uniform words is aligned as poorly as PanVK may leave it.
constexpr uint64_t addressOf(Region R) {
  return uint64_t(R) << 32 | RegionStart | (R == Region::Uniforms ? 8 : 0);
}

/// The preloaded coverage of a fragment that is not a helper.
inline constexpr uint32_t FullCoverage = 1;

/// Four positions are followed by the extra outputs of the same four vertices.
constexpr uint32_t positionIndex(uint32_t Vertex) {
  return Vertex / 4 * 8 + Vertex % 4;
}
constexpr bool holdsExtraOutputs(uint32_t Index) { return Index % 8 >= 4; }

/// Equally sized records that vertex programs write, one for each index.
struct VertexRecords {
  uint32_t RecordBytes = 0;
  Bytes Contents;

  uint8_t *record(size_t Index) {
    return Contents.data() + Index * RecordBytes;
  }
};

/// What the warps of one program did, in one run.
struct Profile {
  std::vector<uint64_t> Executions; ///< By instruction.
  uint64_t Spills = 0;
  uint64_t Fills = 0;
  uint64_t StrayAccesses = 0;
  uint64_t Latency = 0;
};

/// One program, and everything that its warps share during a run.
struct Launch {
  const exec::Scenario &Inputs;
  exec::Outputs &Results;
  uint64_t &StepsLeft;
  const CompiledShader &Tables;
  const Program &Description;
  ArrayRef<Instruction> Code;
  std::vector<uint32_t> Uniforms = {};
  MutableArrayRef<uint8_t> Shared = {};
  MutableArrayRef<uint8_t> PilotOutput = {};
  /// What a vertex program writes, or the varyings of a fragment program.
  VertexRecords *Vertices = nullptr;
  VertexRecords *Positions = nullptr;
  Profile Counts = {};
};

struct Warp {
  alignas(64) Lanes Registers[NumRegisters];
  unsigned Pc = 0;
  LaneMask Running = 0;
  LaneMask Parked = 0; ///< Alive, and waiting at `ParkedAt`.
  std::array<unsigned, WarpSize> ParkedAt = {};
  Bytes ThreadLocal;
  Scoreboard Pending;

  exec::FragmentWave *Fragments = nullptr;
  LaneMask Helpers = 0;  ///< Without coverage, from the start or by a discard.
  LaneMask Orphaned = 0; ///< Lost a lane of their quad to a `.discard` flow.
  LaneMask Tested = 0;   ///< Have run ATEST.
  /// The hidden register: each vertex's weight at the interpolation position.
  std::array<std::array<double, 3>, WarpSize> Position = {};

  /// Starts afresh, with every register undefined.
  void reset(const Program &P, LaneMask Alive);
  bool finished() const { return !Running && !Parked; }
};

/// One instruction, as the running lanes of a warp execute it.
class Step {
public:
  Step(Launch &L, Warp &W, const Instruction &I)
      : L(L), W(W), I(I), Info(I.info()) {}

  /// A source with its modifiers applied; of a 64-bit one, the low word.
  const Lanes &source(unsigned Number) {
    const Source &S = I.Sources[Number];
    if (S.isRegister() && S.Swz == Swizzle::None && !S.Neg && !S.Abs && !S.Not)
      return W.Registers[S.Index];
    return modifiedSource(Number);
  }
  std::array<uint64_t, WarpSize> source64(unsigned Number);
  const Lanes &staging(unsigned Word) const {
    return W.Registers[I.Staging.First + Word];
  }

  /// The running lanes that are not helpers.
  LaneMask realLanes() const { return W.Running & ~W.Helpers; }
  /// The value that `Values` must have in all real lanes.
  Expected<uint32_t> uniformValue(const Lanes &Values, const char *What) const;
  /// Fails if a running lane needs a neighbour that `.discard` has ended.
  Error requireQuads() const;

  /// Writes the running lanes of one destination register.
  void write(unsigned Word, const Lanes &Values);
  /// Writes one lane's components, which are 32 bits each or packed in pairs.
  void writeComponents(unsigned Lane, ArrayRef<uint32_t> Components,
                       bool Packed);
  /// Convert between fp32 or 32-bit integers and the register format.
  void writeFormatted(unsigned Lane, const Word4 &Value);
  Word4 readFormatted(unsigned Lane, unsigned FirstRegister) const;

  Error unmodelled() const {
    return makeError("too little is published to simulate this");
  }

  Launch &L;
  Warp &W;
  const Instruction &I;
  const OpInfo &Info;

private:
  const Lanes &modifiedSource(unsigned Number);
  Lanes fetchWord(Source S, unsigned Word) const;

  Lanes Scratch[MaxSources];
};

Error executeFloat(Step &S);
Error executeInteger(Step &S);
Error executeCrossLane(Step &S);
Error executeDiscard(Step &S);
Error executeMemory(Step &S);
Error executeDescriptorAccess(Step &S);
Error executeTexture(Step &S);
Error executeVarying(Step &S);
Error executeFragmentOutput(Step &S);

/// Whether `executeFloat` is the one to run this arithmetic.

/// What a comparison writes: its outcome joined with source 2, as a `Result`.
uint32_t comparisonResult(const Step &S, bool Holds, uint32_t Accumulator);

/// Runs a warp until it has finished or has reached a barrier.
Error runWarp(Launch &L, Warp &W);

/// Calls `Op(A, B, C, D)` on each element of each lane's sources, and returns
/// the results packed in the same way.
template <typename OpFn> Lanes mapElements(Step &S, unsigned Bits, OpFn Op) {
  const Lanes *In[MaxSources];
  for (unsigned N = 0; N < MaxSources; ++N)
    In[N] = N < S.Info.NumSources ? &S.source(N) : In[0];
  Lanes Out = {};
  uint32_t Mask = lowMask(Bits);
  for (unsigned At = 0; At < 32; At += Bits)
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
      auto Element = [&](unsigned N) { return (*In[N])[Lane] >> At & Mask; };
      Out[Lane] |=
          (uint32_t(Op(Element(0), Element(1), Element(2), Element(3))) & Mask)
          << At;
    }
  return Out;
}

} // namespace nir::valhall::sim

#endif // NIR_LIB_EXECUTION_VALHALL_WARP_H
