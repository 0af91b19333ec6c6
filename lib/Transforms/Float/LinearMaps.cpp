// Composes linear maps whose coefficients are free, so that P * (V * (M * v))
// costs one product of a matrix and a vector.
//
// Each value that is linear in a few *atoms* gets a form. A form that something
// else reads is written out as a sum over its atoms if that takes fewer
// multiply-adds than its share of the present code.
//
// A factor is never distributed over `x - y` or the like, where the source
// relies on exact cancellation, and one that may be infinite is never
// distributed at all.

#include "Regrouper.h"

using namespace nir;

namespace {

/// The columns of the largest matrix.
constexpr unsigned MaxAtoms = 4;
constexpr uint32_t NoForm = ~0U;
constexpr uint32_t SeveralForms = ~1U;

/// An operand of a linear instruction.
struct LinearInput {
  /// `A` is the operand, and `B` any free factor.
  SumTerm Term;
  /// Its form, unless it is free or an atom.
  uint32_t Source = NoForm;
};

struct LinearForm {
  const Inst *Def;
  std::array<LinearInput, 2> Inputs;
  std::array<Value, MaxAtoms> Atoms;
  uint8_t NumInputs = 0;
  uint8_t NumAtoms = 0;
  /// Whether an atom is added as it is.
  bool HasBareAtom = false;
  /// The most that modest factors have scaled any of its coefficients.
  float Scale = 1;
  /// The form that its terms multiply by a factor that is not modest.
  uint32_t ScaledForm = NoForm;
  bool IsWrittenOut = false;
  bool IsNeeded = false;
  uint32_t NumLinearUses = 0;
  /// Multiply-adds, with a share of those that it has in common with others.
  float Cost = 0;

  ArrayRef<LinearInput> inputs() const { return {Inputs.data(), NumInputs}; }
  ArrayRef<Value> atoms() const { return {Atoms.data(), NumAtoms}; }
  void noteScaled(uint32_t Source) {
    if (Source != NoForm && Source != ScaledForm)
      ScaledForm = ScaledForm == NoForm ? Source : SeveralForms;
  }
  /// Scaling one form alone is no product of matrices.
  bool mayBeWrittenOut() const {
    return ScaledForm == NoForm || ScaledForm == SeveralForms;
  }
  bool hasOtherUses() const { return Def->numUses(0) > NumLinearUses; }
};

/// One for each atom, and then the constant term. Null stands for 0.
using Coefficients = std::array<Value, MaxAtoms + 1>;

class LinearMapComposer {
public:
  explicit LinearMapComposer(Regrouper &R)
      : R(R), Indices(R.numIds(), NoForm) {}

  void run() {
    Forms.reserve(R.candidates().size());
    for (const Inst *I : R.candidates())
      if (!I->isErased() && hasAmpleRange(*I) && mayBeLinear(*I))
        addForm(*I);
    if (!choose())
      return;
    for (const LinearForm &Form : llvm::reverse(Forms))
      if (Form.IsNeeded)
        for (const LinearInput &Input : Form.inputs())
          if (uint32_t Source = throughProduct(Input).Source; Source != NoForm)
            Forms[Source].IsNeeded = true;
    rewrite();
  }

private:
  bool scalesModestly(Value Factor, const LinearForm &Over) const {
    return isModestScale(Over.Scale * R.scaleOf(Factor));
  }

  bool mayDistribute(Value Factor, const LinearForm &Over) const {
    if (Over.HasBareAtom || R.mayBeInfinite(Factor))
      return false;
    // In a product of matrices, each value has several sources and several
    // uses.
    return scalesModestly(Factor, Over) ||
           (Over.NumAtoms > 1 && Over.Def->numUses(0) > 1 &&
            Over.mayBeWrittenOut());
  }

  /// A quick test: each map starts with a free factor.
  bool mayBeLinear(const Inst &I) const {
    if (I.is(Op::FMul) || I.is(Op::FFma))
      return R.isFree(I.operand(0)) || R.isFree(I.operand(1));
    return Indices.lookup(I.operand(0)) != NoForm ||
           (I.numOperands() == 2 && Indices.lookup(I.operand(1)) != NoForm);
  }

  bool addAtom(LinearForm &Form, Value Atom) const {
    if (llvm::is_contained(Form.atoms(), Atom))
      return true;
    if (Form.NumAtoms == MaxAtoms)
      return false;
    Form.Atoms[Form.NumAtoms++] = Atom;
    return true;
  }

  bool addInput(LinearForm &Form, SumTerm Term) const {
    if (Term.B && !R.isFree(Term.B))
      std::swap(Term.A, Term.B);
    if (Term.B && !R.isFree(Term.B))
      return false;
    LinearInput &Input = Form.Inputs[Form.NumInputs++] = {Term};
    if (R.isFree(Term.A))
      return true;
    uint32_t Source = Indices.lookup(Term.A);
    if (Source == NoForm || R.levelOf(Term.A) != R.levelOf(*Form.Def) ||
        (Term.B && !mayDistribute(Term.B, Forms[Source]))) {
      Form.HasBareAtom |= !Term.B;
      return addAtom(Form, Term.A);
    }
    Input.Source = Source;
    if (Term.B && !scalesModestly(Term.B, Forms[Source])) {
      Form.noteScaled(Source);
    } else {
      Form.noteScaled(Forms[Source].ScaledForm);
      Form.Scale = std::max(Form.Scale, Forms[Source].Scale *
                                            (Term.B ? R.scaleOf(Term.B) : 1));
    }
    Form.HasBareAtom |= Forms[Source].HasBareAtom;
    return llvm::all_of(Forms[Source].atoms(),
                        [&](Value Atom) { return addAtom(Form, Atom); });
  }

  bool addInputs(LinearForm &Form) const {
    const Inst &I = *Form.Def;
    switch (I.op()) {
    case Op::FNeg:
      return addInput(Form, {I.operand(0), {}, true});
    case Op::FAdd:
    case Op::FSub:
      return addInput(Form, {I.operand(0)}) &&
             addInput(Form, {I.operand(1), {}, I.is(Op::FSub)});
    case Op::FMul:
      return addInput(Form, {I.operand(0), I.operand(1)});
    case Op::FFma:
      return addInput(Form, {I.operand(0), I.operand(1)}) &&
             addInput(Form, {I.operand(2)});
    default:
      return false;
    }
  }

  void addForm(const Inst &I) {
    LinearForm Form{&I, {}, {}};
    if (!addInputs(Form))
      return;
    for (const LinearInput &Input : Form.inputs())
      if (Input.Source != NoForm)
        ++Forms[Input.Source].NumLinearUses;
    Indices[I] = Forms.size();
    Forms.push_back(Form);
  }

  float costOf(const LinearInput &Input) const {
    if (Input.Source == NoForm)
      return R.isFree(Input.Term.A) ? 0 : 1;
    const LinearForm &Source = Forms[Input.Source];
    if (Source.hasOtherUses())
      return 1;
    if (Source.NumLinearUses == 1 && !Input.Term.B)
      return Source.Cost;
    return 1 + Source.Cost / float(Source.NumLinearUses);
  }

  /// Returns whether any form is to be written out.
  bool choose() {
    bool Any = false;
    for (LinearForm &Form : Forms) {
      for (const LinearInput &Input : Form.inputs())
        Form.Cost += costOf(Input);
      Form.IsWrittenOut = Form.IsNeeded = Form.hasOtherUses() &&
                                          Form.mayBeWrittenOut() &&
                                          Form.Cost >= float(Form.NumAtoms + 1);
      Any |= Form.IsWrittenOut;
    }
    return Any;
  }

  /// Merges a product into the sum that uses it, for one multiply-add.
  LinearInput throughProduct(const LinearInput &Input) const {
    if (Input.Source == NoForm || Input.Term.B ||
        Input.Term.A.op() != Op::FMul || Input.Term.A.numUses() != 1)
      return Input;
    LinearInput Inner = Forms[Input.Source].Inputs[0];
    Inner.Term.Negated = Input.Term.Negated;
    return Inner;
  }

  void accumulate(const LinearForm &Form, Coefficients &Sums,
                  const LinearInput &Input, ArrayRef<Coefficients> Earlier) {
    auto Add = [&](Value Atom, Value Coefficient) {
      if (!Coefficient)
        return;
      Value &Sum =
          Sums[Atom ? llvm::find(Form.atoms(), Atom) - Form.Atoms.data()
                    : MaxAtoms];
      SumTerm Term{Coefficient, Input.Term.B, Input.Term.Negated};
      if (Coefficient == One && Term.B)
        Term.A = std::exchange(Term.B, {});
      Sum = R.add(Sum, Term);
    };
    if (Input.Source != NoForm) {
      ArrayRef<Value> Atoms = Forms[Input.Source].atoms();
      for (unsigned Index = 0; Index != Atoms.size(); ++Index)
        Add(Atoms[Index], Earlier[Input.Source][Index]);
      Add({}, Earlier[Input.Source].back());
    } else if (R.isFree(Input.Term.A)) {
      Add({}, Input.Term.A);
    } else {
      Add(Input.Term.A, One);
    }
  }

  void rewrite() {
    One = R.floatConstant(1);
    SmallVector<Coefficients, 0> All(Forms.size());
    SmallVector<std::pair<const Inst *, Value>, 16> Replacements;
    for (auto [Form, Sums] : llvm::zip(Forms, All)) {
      if (!Form.IsNeeded)
        continue;
      R.buildBefore(*Form.Def);
      for (const LinearInput &Input : Form.inputs())
        accumulate(Form, Sums, throughProduct(Input), All);
      if (!Form.IsWrittenOut)
        continue;
      Value Sum = Sums.back();
      for (unsigned Index = 0; Index != Form.NumAtoms; ++Index)
        Sum = R.add(Sum, {Form.Atoms[Index], Sums[Index]});
      Replacements.push_back({Form.Def, Sum});
    }
    // The old instructions were needed until now, as places to build at.
    for (auto [Old, New] : Replacements)
      if (!Old->isErased() && !New.current()->isErased())
        R.replace(*Old, New);
  }

  Regrouper &R;
  Value One;
  SmallVector<LinearForm, 0> Forms;
  IdMap<uint32_t> Indices;
};

} // namespace

void nir::composeLinearMaps(Regrouper &R) { LinearMapComposer(R).run(); }
