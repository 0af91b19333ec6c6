// The five graphics stages, as the rasteriser drives them.

#include "../FixedFunction/ScreenPrimitive.h"
#include "../FixedFunction/Tessellator.h"
#include "../Layout.h"
#include "StageRunner.h"
#include "Varyings.h"

#include "llvm/ADT/Sequence.h"

namespace nir::exec {
namespace {

TessellatorMode tessellatorModeOf(const ShaderInfo &Control,
                                  const ShaderInfo &Evaluation) {
  // Either stage may declare each of the modes.
  auto Declares = [&](auto ShaderInfo::*Field, auto Wanted) {
    return Control.*Field == Wanted || Evaluation.*Field == Wanted;
  };
  TessellatorMode Mode;
  if (Declares(&ShaderInfo::InputPrimitive, nir::Primitive::Quads))
    Mode.Domain = TessellatorMode::Quads;
  if (Declares(&ShaderInfo::InputPrimitive, nir::Primitive::Isolines))
    Mode.Domain = TessellatorMode::Isolines;
  if (Declares(&ShaderInfo::TessSpacing, Spacing::FractionalEven))
    Mode.Segments = TessellatorMode::FractionalEven;
  if (Declares(&ShaderInfo::TessSpacing, Spacing::FractionalOdd))
    Mode.Segments = TessellatorMode::FractionalOdd;
  Mode.Clockwise = Declares(&ShaderInfo::TessWinding, Winding::Clockwise);
  Mode.Points = Declares(&ShaderInfo::PointMode, true);
  return Mode;
}

Varyings outputsOf(const Program &Code, const Subgroup &S, unsigned Lane) {
  Varyings Result;
  for (const InterfaceScalar &Output : Code.outputs())
    Result.write(Output, S.cell(Output.Cell).get(Lane));
  if (S.tracer())
    S.tracer()->traceVertex(Lane);
  return Result;
}

bool isPerPatch(const Decorations &Decor) {
  return Decor.Patch || Decor.Builtin == BuiltIn::TessLevelOuter ||
         Decor.Builtin == BuiltIn::TessLevelInner;
}

/// That of a single sample, and then the last three of Vulkan's standard four.
constexpr float SamplePositions[][2] = {
    {0.5, 0.5}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};

/// One of the `UnattachedOutputs` as a colour, and what it comes to if the
/// pipeline does not write it.
Word colorOfBuiltIn(BuiltIn Which, std::optional<Word> Written) {
  if (Which == BuiltIn::PointSize) {
    Word Size = Written.value_or(Word());
    return Word::ofFloat(std::max(Size.asFloat(), 1.F), Size.Bound);
  }
  if (!Written)
    return Word::ofFloat(Which == BuiltIn::SampleMask       ? 0xFF
                         : Which == BuiltIn::FragStencilRef ? -1
                                                            : 0);
  // Of a mask or a stencil value, only eight bits count.
  bool IsIndex = Which == BuiltIn::Layer || Which == BuiltIn::ViewportIndex;
  return Word::ofFloat(Written->Bits & (IsIndex ? ~0U : 0xFF),
                       Written->Bound > 0 ? Unbounded : 0);
}

/// Of each geometry invocation, the strips that it has emitted.
using Strips = std::vector<std::vector<Varyings>>;

class InterpretedStages final : public GraphicsStages, StageServices {
public:
  InterpretedStages(StageRunners &Stages, const Scenario &Inputs)
      : Stages(Stages), Inputs(Inputs), Call(*Inputs.Graphics) {}

  unsigned subgroupSize() const override {
    return Stages[unsigned(Stage::Vertex)]->program().subgroupSize();
  }
  Error shadeVertices(VertexWave &Wave) override;
  Error expandPrimitives(Geometry &Shaded) override;
  Error shadeFragments(FragmentWave &Wave) override;
  void showPicture(FlowGraph &Flows) const;

private:
  StageRunner *stage(Stage S) {
    return Stages[unsigned(S)] ? &*Stages[unsigned(S)] : nullptr;
  }
  Datum vertexInput(const InterfaceScalar &Input, const VertexWave &Wave,
                    unsigned Lane) const;
  Datum primitiveInput(const InterfaceScalar &Input, const Primitive &P,
                       ArrayRef<Varyings> From, unsigned Invocation = 0) const;
  Error tessellatePatch(const Primitive &Patch, ArrayRef<Varyings> From,
                        std::vector<Primitive> &To);
  Error runGeometry(const Primitive &P, ArrayRef<Varyings> From,
                    std::vector<Primitive> &To);
  void assembleStrip(std::vector<Varyings> &Strip, std::vector<Primitive> &To);
  ShadedVertex project(const Varyings &Vertex, const Program &LastStage) const;
  Datum interpolateInput(const InterfaceScalar &Input,
                         const Barycentrics &Weights) const;
  Datum fragmentInput(const InterfaceScalar &Input, unsigned Lane) const;
  void takeFragmentOutput(const InterfaceScalar &Output, Datum Value,
                          unsigned Lane, FragmentWave &Wave);
  void showBuiltIns(const Subgroup &S, FragmentWave &Wave);
  void traceFragments(const Subgroup &S, const FragmentWave &Wave);

  std::array<int32_t, 2> pixelOf(unsigned Lane) const override {
    return {static_cast<int32_t>(Fragments->Lanes[Lane].X),
            static_cast<int32_t>(Fragments->Lanes[Lane].Y)};
  }
  Datum inputAt(const InterfaceScalar &Input, unsigned Lane, double X,
                double Y) const override {
    const Fragment &F = Fragments->Lanes[Lane];
    return interpolateInput(
        Input, Fragments->Weights->at(F.X + 0.5 + X, F.Y + 0.5 + Y));
  }
  void emitVertex(const Subgroup &From, unsigned Lane) override;
  void endPrimitive(unsigned Lane) override { Emitted[Lane].emplace_back(); }

  StageRunners &Stages;
  const Scenario &Inputs;
  const Draw &Call;
  /// The outputs of the latest stage to have run, as `Geometry::Vertices`.
  std::vector<Varyings> Vertices;
  /// The last stage before the rasteriser.
  const Program *Projected = nullptr;
  std::array<Strips, MaxLanes> Emitted;
  std::array<uint32_t, MaxLanes> NumEmitted = {};
  const FragmentWave *Fragments = nullptr;
  /// If the run is traced: by pixel, the outputs of its latest fragment.
  std::vector<SmallVector<Sighting, 0>> Picture;
  /// Whether the bounds leave it open which primitives there are at all.
  bool GeometryUnknown = false;
};

Datum InterpretedStages::vertexInput(const InterfaceScalar &Input,
                                     const VertexWave &Wave,
                                     unsigned Lane) const {
  switch (Input.Decor.Builtin) {
  case BuiltIn::VertexIndex:
    return {Inputs.Origin.Vertex + Wave.FirstVertex + Lane};
  case BuiltIn::InstanceIndex:
    return {Inputs.Origin.Instance + Call.FirstInstance + Wave.Instance};
  case BuiltIn::BaseVertex:
    return {Inputs.Origin.Vertex + Call.FirstVertex};
  case BuiltIn::BaseInstance:
    return {Inputs.Origin.Instance + Call.FirstInstance};
  case BuiltIn::DrawIndex:
    return {Call.DrawIndex};
  default:
    break;
  }
  std::optional<Word4> Element =
      Inputs.fetchAttribute(Input.Decor.Location, Wave.FirstVertex + Lane);
  if (!Element)
    return Datum::unknown();
  unsigned Component = Input.Decor.Component % 4;
  Datum Value =
      resizeFromWord((*Element)[Component], Input.BitSize, Input.isFloat());
  if (Input.BitSize == 64)
    Value.Bits |= uint64_t{(*Element)[Component | 1].Bits} << 32;
  return Varyings::atDeclaredPrecision(Input, Value);
}

Error InterpretedStages::shadeVertices(VertexWave &Wave) {
  StageRunner &Runner = *stage(Stage::Vertex);
  Subgroup &S = Runner.launch(firstLanes(Wave.Results.size()), 0,
                              [&](const InterfaceScalar &Input, unsigned Lane) {
                                return vertexInput(Input, Wave, Lane);
                              });
  if (Error E = S.resume())
    return E;
  for (unsigned Lane = 0; Lane < Wave.Results.size(); ++Lane)
    Vertices.push_back(outputsOf(Runner.program(), S, Lane));
  return Error::success();
}

Datum InterpretedStages::primitiveInput(const InterfaceScalar &Input,
                                        const Primitive &P,
                                        ArrayRef<Varyings> From,
                                        unsigned Invocation) const {
  if (Input.Decor.Builtin == BuiltIn::InvocationId)
    return {Invocation};
  if (Input.Decor.Builtin == BuiltIn::PrimitiveId)
    return {P.Id};
  if (Input.Decor.Builtin == BuiltIn::PatchVertices)
    return {P.Vertices.size()};
  return Input.Vertex < P.Vertices.size()
             ? From[P.Vertices[Input.Vertex]].read(Input)
             : Datum::unknown();
}

Error InterpretedStages::tessellatePatch(const Primitive &Patch,
                                         ArrayRef<Varyings> From,
                                         std::vector<Primitive> &To) {
  StageRunner &Control = *stage(Stage::TessControl);
  StageRunner &Evaluation = *stage(Stage::TessEval);
  uint32_t NumPoints =
      std::max(Control.info().OutputVertices, Evaluation.info().OutputVertices);
  if (Error E = Control.runGroup(
          NumPoints, [&](const InterfaceScalar &Input, unsigned Invocation) {
            return primitiveInput(Input, Patch, From, Invocation);
          }))
    return E;

  bool AnotherTessellator = Control.program().options().AnotherTessellator;
  Varyings PerPatch;
  std::vector<Varyings> Points(NumPoints);
  Primitive Controlled = {{}, Patch.Id};
  llvm::append_range(Controlled.Vertices, llvm::seq(0U, NumPoints));
  for (const InterfaceScalar &Output : Control.program().outputs())
    if (isPerPatch(Output.Decor) || Output.Vertex < NumPoints)
      (isPerPatch(Output.Decor) ? PerPatch : Points[Output.Vertex])
          .write(Output, Control.groupMemory().load(
                             Control.program().groupCellOffset(Output.Cell),
                             bytesOfBits(Output.BitSize), 0));

  auto Outer = [&](unsigned I) {
    return PerPatch.read(BuiltIn::TessLevelOuter, I);
  };
  auto Inner = [&](unsigned I) {
    return PerPatch.read(BuiltIn::TessLevelInner, I);
  };
  Tessellation Mesh = tessellate(
      tessellatorModeOf(Control.info(), Evaluation.info()),
      {Outer(0), Outer(1), Outer(2), Outer(3)}, {Inner(0), Inner(1)});
  GeometryUnknown |= Mesh.Unstable || (AnotherTessellator && !Mesh.Unique);
  for (SmallVector<uint32_t, 3> &Corners : Mesh.Primitives) {
    for (uint32_t &Corner : Corners)
      Corner += Vertices.size();
    To.push_back({Corners, Patch.Id});
  }

  auto EvaluationInput = [&](const InterfaceScalar &Input, unsigned Vertex) {
    if (Input.Decor.Builtin != BuiltIn::TessCoord)
      return isPerPatch(Input.Decor)
                 ? PerPatch.read(Input)
                 : primitiveInput(Input, Controlled, Points);
    // Tessellators work in fixed point, with 16 fractional bits.
    float Coordinate = Mesh.Vertices[Vertex][Input.Decor.Component % 3];
    bool Exact = !AnotherTessellator || Coordinate == 0 || Coordinate == 1;
    return Datum::of(Word::ofFloat(Coordinate, Exact ? 0 : 0x1p-13F));
  };
  for (size_t First = 0; First < Mesh.Vertices.size();
       First += subgroupSize()) {
    LaneMask Lanes = Evaluation.lanesFor(Mesh.Vertices.size() - First);
    Subgroup &S = Evaluation.launch(Lanes, First, EvaluationInput);
    if (Error E = S.resume())
      return E;
    for (unsigned Lane : LanesOf(Lanes))
      Vertices.push_back(outputsOf(Evaluation.program(), S, Lane));
  }
  return Error::success();
}

void InterpretedStages::emitVertex(const Subgroup &From, unsigned Lane) {
  StageRunner &Runner = *stage(Stage::Geometry);
  if (NumEmitted[Lane]++ < Runner.info().OutputVertices)
    Emitted[Lane].back().push_back(outputsOf(Runner.program(), From, Lane));
  else
    GeometryUnknown = true;
}

void InterpretedStages::assembleStrip(std::vector<Varyings> &Strip,
                                      std::vector<Primitive> &To) {
  nir::Primitive Kind = stage(Stage::Geometry)->info().OutputPrimitive;
  unsigned Size = Kind == nir::Primitive::TriangleStrip ? 3
                  : Kind == nir::Primitive::LineStrip   ? 2
                                                        : 1;
  uint32_t Base = Vertices.size();
  for (uint32_t I = 0; I + Size <= Strip.size(); ++I) {
    Primitive &P = To.emplace_back();
    llvm::append_range(P.Vertices, llvm::seq(Base + I, Base + I + Size));
    if (Size == 3 && I % 2 == 1)
      std::swap(P.Vertices[1], P.Vertices[2]);
  }
  std::move(Strip.begin(), Strip.end(), std::back_inserter(Vertices));
}

Error InterpretedStages::runGeometry(const Primitive &P,
                                     ArrayRef<Varyings> From,
                                     std::vector<Primitive> &To) {
  StageRunner &Runner = *stage(Stage::Geometry);
  uint32_t Count = std::max(Runner.info().Invocations, 1U);
  for (uint32_t First = 0; First < Count; First += subgroupSize()) {
    Emitted.fill(Strips(1));
    NumEmitted = {};
    Subgroup &S = Runner.launch(
        Runner.lanesFor(Count - First), First,
        [&](const InterfaceScalar &Input, unsigned Invocation) {
          return primitiveInput(Input, P, From, Invocation);
        },
        this);
    if (Error E = S.resume())
      return E;
    GeometryUnknown |= S.Unsure != 0;
    for (Strips &OfLane : Emitted)
      for (std::vector<Varyings> &Strip : OfLane)
        assembleStrip(Strip, To);
  }
  return Error::success();
}

ShadedVertex InterpretedStages::project(const Varyings &Vertex,
                                        const Program &LastStage) const {
  FloatControls Controls;
  auto Apply = [&](Op O, Word A, Word B) {
    return Operation::binary(O, 32, 0, Controls)(Datum::of(A), Datum::of(B))
        .word();
  };
  ShadedVertex Result;
  Result.Window[3] =
      Apply(Op::FDiv, Word::ofFloat(1), Vertex.read(BuiltIn::Position, 3));
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Word Normalised =
        Apply(Op::FMul, Vertex.read(BuiltIn::Position, Axis), Result.Window[3]);
    Result.Window[Axis] = Apply(
        Op::FAdd,
        Apply(Op::FMul, Normalised, Word::ofFloat(Call.viewportScale()[Axis])),
        Word::ofFloat(Call.viewportOffset()[Axis]));
  }
  for (const InterfaceScalar &Output : LastStage.outputs()) {
    BuiltIn Which = Output.Decor.Builtin;
    Word Value = Vertex.read(Which, Output.Decor.Component);
    if (Which == BuiltIn::PointSize)
      Result.PointSize = Value;
    // Front ends declare these two whether or not the shader writes them.
    else if (Which == BuiltIn::ClipDistance && LastStage.isWritten(Which))
      Result.ClipDistances.push_back(Value);
    else if (Which == BuiltIn::CullDistance && LastStage.isWritten(Which))
      Result.CullDistances.push_back(Value);
    // Other engines have one layer and one viewport; any other is undefined.
    else if ((Which == BuiltIn::Layer || Which == BuiltIn::ViewportIndex) &&
             !Inputs.OnlyInterpreted && LastStage.isWritten(Which) &&
             (Value.Bits || Value.Bound > 0))
      Result.Window[0].Bound = Unbounded;
  }
  return Result;
}

Error InterpretedStages::expandPrimitives(Geometry &Shaded) {
  StageRunner *Last = stage(Stage::Vertex);
  for (Stage S : {Stage::TessEval, Stage::Geometry}) {
    if (!stage(S))
      continue;
    Last = stage(S);
    std::vector<Varyings> From = std::exchange(Vertices, {});
    for (const Primitive &P : std::exchange(Shaded.Primitives, {}))
      if (Error E = S == Stage::Geometry
                        ? runGeometry(P, From, Shaded.Primitives)
                        : tessellatePatch(P, From, Shaded.Primitives))
        return E;
  }
  Projected = &Last->program();
  Shaded.Vertices.clear();
  for (const Varyings &Vertex : Vertices)
    Shaded.Vertices.push_back(project(Vertex, Last->program()));
  Shaded.Unknown = GeometryUnknown;
  return Error::success();
}

Datum InterpretedStages::interpolateInput(const InterfaceScalar &Input,
                                          const Barycentrics &Weights) const {
  if (!Input.isFloat() || Input.Decor.Interp == Interpolation::Flat)
    return Vertices[Fragments->Vertices[0]].read(Input);
  std::array<Word, 3> Values;
  for (unsigned I = 0; I < 3; ++I)
    Values[I] = resizeToWord(Vertices[Fragments->Vertices[I]].read(Input),
                             Input.BitSize, TypeKind::Float);
  Word Result =
      Input.Decor.Interp == Interpolation::NoPerspective
          ? interpolate(Weights.Linear, Weights.LinearBound, Values)
          : interpolate(Weights.Perspective, Weights.PerspectiveBound, Values);
  // Rounding to 16 bits comes on top of any that the vertices have had.
  if (Input.MayNarrow || Input.BitSize == 16)
    Result.Bound += relaxPrecision({Result.Bits}).Bound;
  return resizeFromWord(Result, Input.BitSize, true);
}

Datum InterpretedStages::fragmentInput(const InterfaceScalar &Input,
                                       unsigned Lane) const {
  const Fragment &F = Fragments->Lanes[Lane];
  unsigned Component = Input.Decor.Component;
  bool Covered = Fragments->Covered >> Lane & 1;
  float CoverageBound = Fragments->Doubtful >> Lane & 1 ? Unbounded : 0;
  switch (Input.Decor.Builtin) {
  case BuiltIn::FragCoord:
    return Datum::of(Word4{Word::ofFloat(Inputs.Origin.Pixel + F.X + 0.5F),
                           Word::ofFloat(Inputs.Origin.Pixel + F.Y + 0.5F), F.Z,
                           F.InverseW}[Component % 4]);
  case BuiltIn::PointCoord:
    return Datum::of(F.PointCoord[Component % 2]);
  case BuiltIn::FrontFacing:
    return {Fragments->FrontFacing};
  case BuiltIn::PrimitiveId:
    return Stages[unsigned(Stage::Geometry)]
               ? Vertices[Fragments->Vertices[0]].read(Input)
               : Datum{Fragments->PrimitiveId};
  case BuiltIn::SampleId:
    return {Call.Sample};
  case BuiltIn::Layer:
  case BuiltIn::ViewportIndex:
    return Inputs.OnlyInterpreted && Projected->isWritten(Input.Decor.Builtin)
               ? Vertices[Fragments->Vertices[0]].read(Input)
               : Datum();
  case BuiltIn::SamplePosition:
    return Datum::of(
        Word::ofFloat(SamplePositions[Call.Sample][Component % 2]));
  case BuiltIn::SampleMask:
    return {Covered && Component == 0 ? 1U << Call.Sample : 0, CoverageBound};
  case BuiltIn::HelperInvocation:
    return {!Covered, CoverageBound};
  default:
    return interpolateInput(Input, F.Center);
  }
}

void InterpretedStages::takeFragmentOutput(const InterfaceScalar &Output,
                                           Datum Value, unsigned Lane,
                                           FragmentWave &Wave) {
  const Decorations &Decor = Output.Decor;
  Fragment &F = Wave.Lanes[Lane];
  if (Decor.Builtin == BuiltIn::None) {
    if (static_cast<uint32_t>(Decor.Location) < MaxRenderTargets)
      (Decor.Index ? F.SecondColor
                   : F.Colors[Decor.Location])[Decor.Component % 4] =
          resizeToWord(Varyings::atDeclaredPrecision(Output, Value),
                       Output.BitSize, Output.Kind);
    return;
  }
  if (!stage(Stage::Fragment)->program().isWritten(Decor.Builtin))
    return;
  if (Decor.Builtin == BuiltIn::FragDepth)
    F.Depth = Varyings::atDeclaredPrecision(Output, Value).word();
  if (Decor.Builtin == BuiltIn::SampleMask && Decor.Component == 0) {
    Wave.Covered &= ~((~Value.Bits >> Call.Sample & 1) << Lane);
    Wave.Doubtful |= !Value.isExact() << Lane;
  }
}

Error InterpretedStages::shadeFragments(FragmentWave &Wave) {
  StageRunner *Runner = stage(Stage::Fragment);
  if (!Runner)
    return Error::success();
  Fragments = &Wave;
  Subgroup &S = Runner->launch(
      Wave.Active, 0,
      [&](const InterfaceScalar &Input, unsigned Lane) {
        return fragmentInput(Input, Lane);
      },
      this);
  S.Helpers = ~Wave.Covered;
  S.Unsure = Wave.Doubtful;
  if (Error E = S.resume())
    return E;
  Wave.Covered &= ~S.Helpers;
  Wave.Doubtful |= S.Unsure;
  LaneMask Possible = Wave.Covered | Wave.Doubtful;
  for (const InterfaceScalar &Output : Runner->program().outputs())
    for (unsigned Lane : LanesOf(Possible))
      takeFragmentOutput(Output, S.cell(Output.Cell).get(Lane), Lane, Wave);
  if (Inputs.OnlyInterpreted)
    showBuiltIns(S, Wave);
  if (S.tracer())
    traceFragments(S, Wave);
  return Error::success();
}

void InterpretedStages::showBuiltIns(const Subgroup &S, FragmentWave &Wave) {
  const Program &Code = stage(Stage::Fragment)->program();
  for (size_t I = 0; I < std::size(UnattachedOutputs); ++I) {
    BuiltIn Which = UnattachedOutputs[I];
    const Variable *Own = Code.shader().findBuiltIn(Which, Mode::Output);
    for (unsigned Lane : LanesOf(Wave.Active)) {
      std::optional<Word> Written;
      if (Own && Code.isWritten(Which))
        Written = S.cell(Code.firstCell(*Own)).get(Lane).word();
      else if (Projected->isWritten(Which))
        Written = Vertices[Wave.Vertices[0]].read(Which);
      Wave.Lanes[Lane].Colors[MaxRenderTargets + I / 4][I % 4] =
          colorOfBuiltIn(Which, Written);
    }
  }
}

void InterpretedStages::traceFragments(const Subgroup &S,
                                       const FragmentWave &Wave) {
  Picture.resize(size_t{Call.Width} * Call.Height);
  for (unsigned Lane : LanesOf(Wave.Covered)) {
    auto &Pixel =
        Picture[size_t{Wave.Lanes[Lane].Y} * Call.Width + Wave.Lanes[Lane].X];
    Pixel.clear();
    if (!(Wave.Doubtful >> Lane & 1))
      for (const InterfaceScalar &Output :
           stage(Stage::Fragment)->program().outputs())
        Pixel.push_back(
            Sighting::of(S.cell(Output.Cell), Output.BitSize, Lane));
  }
}

void InterpretedStages::showPicture(FlowGraph &Flows) const {
  for (const auto &Pixel : Picture)
    for (Sighting Output : Pixel)
      Flows.show(Output);
}

} // namespace

Error interpretDraw(StageRunners &Stages, RunState &Run) {
  const Scenario &Inputs = Run.Inputs;
  if (Stages[unsigned(Stage::TessEval)].has_value() !=
      (Inputs.Graphics->Primitives == Topology::Patches))
    return makeError(
        "patches are drawn with tessellation shaders, and only with them");
  InterpretedStages Shaders(Stages, Inputs);
  Error Result = runDraw(*Inputs.Graphics, Shaders, Run.Results);
  if (Run.Flows)
    Shaders.showPicture(*Run.Flows);
  return Result;
}

} // namespace nir::exec
