// Building and taking apart composites, which mostly rearranges their scalars.

#include "Importer.h"

using namespace nir;
using namespace nir::spirv;

void Importer::translateConstruct() {
  ScalarList Scalars;
  for (Id Part : In.from(3))
    if (!failed())
      for (Value Scalar : scalars(use(Part)))
        Scalars.push_back(Scalar);
  defineScalars(Scalars);
}

void Importer::translateReplicate() {
  const Type &Ty = dataType(In[1]);
  if (!expect(Ty.numChildren(), "the result must be a composite"))
    return;
  ArrayRef<Value> Part = scalars(word(3), Ty.child(0));
  ScalarList Scalars;
  while (!Part.empty() && Scalars.size() < Ty.NumScalars)
    llvm::append_range(Scalars, Part);
  defineScalars(Scalars);
}

/// Follows the indices from word `First` on, and adds the scalars before the
/// part to `Offset`.
const Type &Importer::partOf(const Type &Whole, unsigned First,
                             uint32_t &Offset) {
  const Type *Part = &Whole;
  for (uint32_t Index : In.from(First)) {
    if (!expect(Index < Part->numChildren(),
                "there is no such member or element"))
      break;
    Offset += Part->scalarsBefore(Index);
    Part = &Part->child(Index);
  }
  return *Part;
}

void Importer::translateExtract() {
  const Definition &Whole = use(word(3));
  if (Whole.Is == Kind::Snapshot) {
    const Pointer *Path = Whole.Path;
    for (uint32_t Index : In.from(4))
      Path = &child(*Path, B.int32(Index));
    return defineLoaded(*Path, {}, true);
  }
  if (Whole.Is == Kind::Null)
    return defineFilled(true);
  if (!expect(Whole.Is == Kind::Scalars, "it needs a composite of data"))
    return;
  uint32_t Offset = 0;
  Definition Part = Whole;
  Part.Ty = &partOf(*Whole.Ty, 4, Offset);
  Part.Scalars += Offset;
  defineCopy(Part);
}

void Importer::translateInsert() {
  const Type &Ty = dataType(In[1]);
  uint32_t Offset = 0;
  ArrayRef<Value> Part = scalars(word(3), partOf(Ty, 5, Offset));
  MutableArrayRef<Value> Whole = copyScalars(scalars(word(4), Ty));
  if (failed())
    return;
  llvm::copy(Part, Whole.begin() + Offset);
  shareScalars(Whole.data());
}

void Importer::translateShuffle() {
  ArrayRef<Value> Left = vector(word(3), Numeric::Any);
  ArrayRef<Value> Right = vector(word(4), Numeric::Any);
  ValueVector Result;
  for (uint32_t Index : In.from(5)) {
    if (Index < Left.size())
      Result.push_back(Left[Index]);
    else if (Index - Left.size() < Right.size())
      Result.push_back(Right[Index - Left.size()]);
    else if (expect(Index == ~0U, "there is no such component"))
      Result.push_back(B.undef(Left[0].bitSize()));
  }
  defineScalars(Result);
}

/// Folding would only take the choice out again.
Value Importer::undefinedBeyond(size_t Count, Value Index, Value Result) {
  return Options.Flatten ? Result
                         : alu(Op::BCSel, alu(Op::ULt, Index, B.int32(Count)),
                               Result, B.undef(Result.bitSize()));
}

Value Importer::pick(ArrayRef<Value> Choices, Value Index) {
  Value Result = Choices[0];
  for (unsigned Choice = 1; Choice != Choices.size(); ++Choice)
    Result = alu(Op::BCSel, alu(Op::IEq, Index, B.int32(Choice)),
                 Choices[Choice], Result);
  return undefinedBeyond(Choices.size(), Index, Result);
}

void Importer::translateDynamicComponent(bool Insert) {
  ArrayRef<Value> Whole = vector(word(3), Numeric::Any);
  Value Index = int32(word(4 + Insert));
  if (!Insert)
    return defineScalars(pick(Whole, Index));
  Value New = vector(word(4), Numeric::Any, 1, Whole[0].bitSize())[0];
  ValueVector Result;
  for (Value Old : Whole)
    Result.push_back(undefinedBeyond(
        Whole.size(), Index,
        alu(Op::BCSel, alu(Op::IEq, Index, B.int32(Result.size())), New, Old)));
  defineScalars(Result);
}

void Importer::translateCopy() {
  Definition Original = use(word(3));
  if (M.facts(In[2]).Flags & flag::NonUniform) {
    if (Original.Is == Kind::Pointer)
      Original.Path = &asNonUniform(*Original.Path);
    else if (Original.Is == Kind::Handle)
      Original.Resource = &keep(
          Handle{Original.Resource->Image, Original.Resource->Sampler, true});
  }
  defineCopy(Original);
}

void Importer::translateSelect() {
  takeResultFlags();
  const Type &Ty = dataType(In[1]);
  ArrayRef<Value> Condition = vector(word(3), Numeric::Bool);
  ArrayRef<Value> Then = scalars(word(4), Ty), Else = scalars(word(5), Ty);
  expect(Condition.size() == 1 || Condition.size() == Ty.NumScalars,
         "the condition has the wrong number of components");
  if (failed())
    return;
  defineEach(Ty, [&](unsigned Index) {
    return alu(Op::BCSel, Condition[Condition.size() == 1 ? 0 : Index],
               Then[Index], Else[Index]);
  });
}

/// Joins neighbours, the first of which is the lower.
static ScalarList widenScalars(Builder &B, ArrayRef<Value> Parts,
                               unsigned Goal) {
  ScalarList Wider;
  const unsigned Bits = Parts[0].bitSize();
  for (; !Parts.empty();
       Parts = Parts.drop_front(Bits == 8 && Goal > 16 ? 4 : 2)) {
    if (Bits != 8)
      Wider.push_back(B.alu(Bits == 16 ? Op::Pack32_2x16 : Op::Pack64_2x32,
                            Parts.take_front(2)));
    else if (Goal > 16)
      Wider.push_back(B.alu(Op::Pack32_4x8, Parts.take_front(4)));
    else
      Wider.push_back(
          B.alu(Op::IOr, B.convert(Op::U2U, 16, Parts[0]),
                B.alu(Op::IShl, B.convert(Op::U2U, 16, Parts[1]), B.int32(8))));
  }
  return Wider;
}

static ScalarList narrowScalars(Builder &B, ArrayRef<Value> Wholes,
                                unsigned Goal) {
  ScalarList Parts;
  for (Value Whole : Wholes) {
    const unsigned Bits = Whole.bitSize();
    if (Bits == 64) {
      Parts.push_back(B.alu(Op::Unpack64_2x32X, Whole));
      Parts.push_back(B.alu(Op::Unpack64_2x32Y, Whole));
    } else if (Goal == 16) {
      Parts.push_back(B.alu(Op::Unpack32_2x16X, Whole));
      Parts.push_back(B.alu(Op::Unpack32_2x16Y, Whole));
    } else {
      for (unsigned Byte = 0; Byte != Bits / 8; ++Byte)
        Parts.push_back(B.convert(
            Op::U2U, 8,
            Byte ? B.alu(Op::ExtractU8, Whole, B.int32(Byte)) : Whole));
    }
  }
  return Parts;
}

void Importer::translateBitcast() {
  const Type &Ty = resultType(Numeric::Any);
  ArrayRef<Value> From = vector(word(3), Numeric::Any);
  if (!expect(Ty.BitSize > 1 &&
                  Ty.BitSize * Ty.NumScalars == From[0].bitSize() * From.size(),
              "the result must have as many bits as the operand"))
    return;
  if (From.size() == Ty.NumScalars)
    return shareScalars(From.data());
  B.Flags = 0;
  ScalarList Scalars(From.begin(), From.end());
  while (Scalars.size() != Ty.NumScalars)
    Scalars = Scalars.size() > Ty.NumScalars
                  ? widenScalars(B, Scalars, Ty.BitSize)
                  : narrowScalars(B, Scalars, Ty.BitSize);
  defineScalars(Scalars);
}
