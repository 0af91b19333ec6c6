// Invocations that run a shader in lock step.
//
// When the condition of a branch is not known, a lane still follows our value
// of it, but is *in doubt* until the end of the outermost construct whose
// course the branch can change. All that this construct may write then becomes
// unknown.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_SUBGROUP_H
#define NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_SUBGROUP_H

#include "../Arithmetic.h"
#include "../RunState.h"

#include "nir/Execution/FixedFunction/Sampling.h"

namespace nir {
struct ImageOperands;
} // namespace nir

namespace nir::exec {

class Subgroup;

/// The fixed-function work that a shader can ask for while it runs.
class StageServices {
public:
  virtual ~StageServices() = default;
  virtual std::array<int32_t, 2> pixelOf(unsigned Lane) const = 0;
  /// A fragment input, at an offset from the centre of the lane's pixel.
  virtual Datum inputAt(const InterfaceScalar &Input, unsigned Lane, double X,
                        double Y) const = 0;
  virtual void emitVertex(const Subgroup &From, unsigned Lane) = 0;
  virtual void endPrimitive(unsigned Lane) = 0;
};

class Subgroup {
public:
  explicit Subgroup(Program &Code);

  /// Readies `Lanes` to run `F`. Every variable is undefined, inputs included.
  void start(RunState &Run, StageMemory &Common, const Function &F,
             LaneMask Lanes, StageServices *Stage = nullptr);
  /// Runs to the end, or to the next barrier of the whole group.
  Error resume();
  bool isFinished() const { return !Next; }

  Register &cell(uint32_t Index) { return Cells[Index]; }
  const Register &cell(uint32_t Index) const { return Cells[Index]; }
  FlowGraph *flows() const { return M->Flows; }
  /// Hands the lane's outputs on to the next stage, in the flow graph.
  void traceVertex(unsigned Lane) const;

  /// Fragments that are not, or no longer, covered.
  LaneMask Helpers = 0;
  /// Lanes of which it is not certain that they are covered, or what they emit.
  LaneMask Unsure = 0;

private:
  /// A construct or a call that is under way.
  struct Frame {
    /// Null for a call.
    const Construct *Region;
    /// The call instruction; null for the outermost function.
    const Inst *Call;
    const Function *Within;
    /// The lanes that wait to run the else branch or the next iteration.
    LaneMask Pending = 0;
    /// The lanes that wait for its end.
    LaneMask Finished = 0;
    /// The lanes that are in doubt until its end.
    LaneMask Doubted = 0;
    /// For a call, the caller's `FirstSite`.
    uint32_t CallerSite = 0;
  };

  /// What a deref evaluates to.
  struct Place;

  Register &reg(Value V) { return Values[V.id()]; }
  Register &result(const Inst &I, unsigned Component = 0) {
    return Values[I.id() + Component];
  }
  /// What was passed for a load_param or deref_param.
  Register &argument(const Inst &I) {
    return Registers[Layout->FirstArgument + I.get(attr::Index)];
  }
  Datum lane(Value V, unsigned Lane) { return reg(V).get(Lane); }
  /// The lanes to write a result to. Those that do not exist cost nothing.
  LaneMask writeMask() const { return Active | ~Launched; }
  Stamp stampOf(unsigned Lane) const { return FirstStamp + Lane; }
  const FloatControls &floatControls() const {
    return Code.shader().info().Floats;
  }
  uint8_t flagsOf(const Inst &I) const { return I.flags() & HeededFlags; }
  std::string describe(const Twine &Problem) const;
  void fail(const Twine &Problem);
  void noteHazard(const Twine &Problem);

  // Subgroup.cpp
  void execute(const Inst &I);
  void executeALU(const Inst &I);
  void makeUndefined(Register &R, LaneMask Lanes, unsigned Size = 64) const;
  void enterFunction(const Function &F, const Inst *Call);
  void selectFunction(const Function &F);
  void enterBlock(const Block &B, LaneMask Lanes);
  void takeEdge(const Block &From);
  Frame &frameOf(const Construct *Region);
  void executeTerminator(const Inst &I);
  void executeCall(const Inst &I);
  Register *callResults();
  void executeReturn(const Inst &I);
  void executeDiscard(const Inst &I, LaneMask Lanes);
  void executeEmit(const Inst &I);
  void runWaitingLanes();

  // Doubt.cpp
  void doubtBranch(LaneMask Lanes);
  bool isInLoop() const;
  LaneMask steerPastTermination(const Construct &If, LaneMask Unstable,
                                LaneMask Else);
  void doubtFrame(Frame &F, LaneMask Lanes);
  void settleDoubt(const Frame &F);
  const Effects &effectsOf(const Frame &F);
  void forgetEffects(const Effects &Changes, LaneMask Lanes);
  void forgetVariable(const Variable &Var, LaneMask Lanes);

  // Derefs.cpp
  void executeDeref(const Inst &I);
  void executeDerefArray(const Inst &I);
  uint64_t bindBuffer(const Variable &Var, uint64_t Index);
  Place placeOf(Value Deref, unsigned Lane);
  Place placeAtAddress(Datum Address) const;

  // MemoryAccess.cpp
  TrackedMemory *memoryAt(Place &P, unsigned Size, unsigned Lane);
  Datum load(Place P, unsigned Bits, unsigned Lane);
  void store(Place P, unsigned Bits, Datum Value, bool IsFloat, unsigned Lane);
  bool storesFor(TrackedMemory &Memory, bool PlaceKnown, unsigned Lane);
  Datum atomic(const Inst &I, Place P, ArrayRef<Value> Data, unsigned Lane);
  bool loadUnchanging(Value Deref, uint64_t Distance, unsigned Bits,
                      Register &Result);
  void loadLanes(Value Deref, uint64_t Distance, unsigned Bits,
                 Register &Result);
  void storeLanes(Value Deref, uint64_t Distance, const Type &Ty,
                  const Register &From);
  void copy(const Inst &I, const Type &ToType, uint64_t ToDistance,
            const Type &FromType, uint64_t FromDistance);
  void checkPointers(Value Deref);
  uint32_t fixedCell(Value Deref) const {
    return Code.fixedCell(Layout->FirstRegister + Deref.id());
  }
  std::optional<uint32_t> commonCell(Value Deref) {
    uint32_t Cell = fixedCell(Deref);
    return Cell == Program::NoCell ? findCommonCell(Deref) : Cell;
  }
  std::optional<uint32_t> findCommonCell(Value Deref);
  bool copyCells(const Inst &I);
  void executeLoadDeref(const Inst &I);
  void executeStoreDeref(const Inst &I);
  void executeMemory(const Inst &I);
  void relaxResult(const Inst &I);

  // LoweredAccess.cpp
  Place placeOfLowered(const Inst &I, unsigned Lane);
  Datum loadLowered(const Inst &I, Place P, unsigned Lane);
  void executeLowered(const Inst &I);
  void executePreamble(const Inst &I);

  // Interpolation.cpp
  void executeInterpolation(const Inst &I);

  // ImageAccess.cpp
  const Descriptor *descriptorOf(Value Deref, unsigned Lane);
  Coordinates coordinatesOf(ArrayRef<Value> Operands, unsigned Count,
                            unsigned Lane);
  Word levelOfDetail(const Inst &I, const ImageOperands &Ops,
                     const Texture &Source, unsigned Lane);
  Word4 sampleImage(const Inst &I, const ImageOperands &Ops, const Image &View,
                    unsigned Lane);
  Word4 queryImage(const Inst &I, const ImageOperands &Ops, const Image &View,
                   unsigned Lane);
  Word4 loadTexel(Place P, const Format &F, unsigned Lane);
  void storeTexel(Place P, const Format &F, const ImageOperands &Ops,
                  unsigned Lane);
  Word4 accessTexel(const Inst &I, const ImageOperands &Ops, const Image &View,
                    unsigned Lane);
  void executeImage(const Inst &I);

  // CrossLane.cpp
  Datum derivative(Value V, unsigned Axis, bool Fine, unsigned Lane);
  void executeDerivative(const Inst &I);
  void executeVote(const Inst &I);
  void executeShuffle(const Inst &I);
  void executeReduction(const Inst &I);
  void executeCrossLane(const Inst &I);

  // Outcomes.cpp
  void traceOutcomes(const Inst &I, const Register *const *Operands);
  void traceLaterGroups(const Inst &I);

  // Tracing.cpp
  void traceArithmetic(const Inst &I, const Register *const *Operands);
  void traceCopy(Register &To, const Register &From);
  void traceEscape(const Inst &I);
  TagSet inputsReadBy(const Inst &I);
  FlowNode traceFetch(const Inst &I);
  bool traceVariableAccess(const Inst &I);
  void traceJump(const Inst &I);
  void traceFailure();
  void traceInputs();
  void traceTransfer(const Inst &I);

  Program &Code;
  RunState *M = nullptr;
  StageMemory *Common = nullptr;
  StageServices *Services = nullptr;
  std::vector<Register> Registers;
  std::vector<Register> Cells;
  /// For the simultaneous assignment of a block's phis.
  std::vector<Register> Incoming;
  std::optional<OwnedMemory> Scratch;
  SmallVector<Frame, 16> Frames;

  /// The registers and layout of the current function.
  Register *Values = nullptr;
  const FunctionLayout *Layout = nullptr;
  /// In the flow graph, the site of its id 0.
  uint32_t FirstSite = 0;
  /// What the tests that may end a loop have come from.
  TagSet LoopSources;
  /// The same for the tests of an invocation's place in the launch.
  TagSet GuardSources;
  const Inst *Current = nullptr;
  /// Null once every lane has finished.
  const Inst *Next = nullptr;
  LaneMask Launched = 0;
  LaneMask Active = 0;
  LaneMask Doubted = 0;
  /// The lanes that go on here, but that a device may have terminated.
  LaneMask MayHaveEnded = 0;
  /// Those of them that our own values terminate.
  LaneMask Terminated = 0;
  uint8_t HeededFlags = 0;
  Stamp FirstStamp = 0;
  bool AtBarrier = false;
  std::string Failure;
};

/// A place in memory. A register holds it as `encode` gives it.
struct Subgroup::Place {
  static constexpr unsigned OffsetBits = 40;
  /// Regions below this are variables; from it on, the machine's memories.
  static constexpr uint32_t FirstMemory = 1 << 22;
  /// The region of an address that belongs to no buffer.
  static constexpr uint32_t Nowhere = (1 << 23) - 1;
  static constexpr uint64_t BeyondArray = uint64_t{1} << 63;

  static uint64_t encode(uint32_t Region, uint64_t Offset) {
    return uint64_t{Region} << OffsetBits | Offset;
  }
  static Place decode(Datum D, Mode M) {
    return {M, static_cast<uint32_t>((D.Bits & ~BeyondArray) >> OffsetBits),
            D.Bits & maskOfSize(OffsetBits), !(D.Bits & BeyondArray),
            D.isExact()};
  }
  Place at(uint64_t Distance) const {
    Place Moved = *this;
    Moved.Offset += Distance;
    return Moved;
  }

  Mode Kind;
  uint32_t Region;
  /// In bytes if `InBytes` or the layout is explicit; otherwise a cell.
  uint64_t Offset;
  /// Whether every index on the way was within its array.
  bool InRange = true;
  bool Known = true;
  bool InBytes = false;
};

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_SUBGROUP_SUBGROUP_H
