// The tables of passes.

#include "nir/Transforms/Passes.h"

#include "nir/Transforms/Interface.h"
#include "nir/Transforms/Memory.h"
#include "nir/Transforms/Scalar.h"
#include "nir/Transforms/UniformRows.h"
#include "nir/Transforms/Uniforms.h"

using namespace nir;

// clang-format off
ArrayRef<const FunctionPass *> nir::functionPasses() {
  static constexpr std::initializer_list<const FunctionPass *> Passes = {
      // Scalar and control flow.
      &Simplification,
      &ConstantFolding,
      &AlgebraicSimplification,
      &CopyPropagation,
      &ValueNumbering,
      &DeadCodeElimination,
      &ControlFlowSimplification,
      &IfConversion,
      &LoopUnrolling,
      &LoopRotation,
      &InvariantHoisting,
      &StrengthReduction,
      &Sinking,
      &PressureFlattening,

      // Memory and uniforms.
      &TableForwarding,
      &SharedCaching,
      &UniformSelection,
      &AccessInference,
      &MemoryForwarding,
      &MemoryVectorization,
      &RangeFolding,
      &ConditionFolding,
      &ScaleDropping,
      &Reassociation,

      // Lowering.
  };
  return Passes;
}

ArrayRef<const ShaderPass *> nir::shaderPasses() {
  static constexpr std::initializer_list<const ShaderPass *> Passes = {
      // Scalar and control flow.
      &Inlining,
      &InvariancePropagation,
      &DeadVariableElimination,

      // Memory and uniforms.
      &AggregateSplitting,
      &VariablePromotion,
      &SharedInitialization,
      &SharedUnpadding,
      &UniformLoadMerging,
      &ExplicitIOLowering,
      &PilotExtraction,

      // Lowering.
      &OutputShadowing,
      &IndirectInputLowering,
  };
  return Passes;
}
// clang-format on
