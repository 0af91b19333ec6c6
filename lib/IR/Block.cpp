#include "nir/IR/Block.h"

using namespace nir;

const Block *Block::successor() const {
  switch (Last->op()) {
  case Op::Loop:
  case Op::Scope:
    return next();
  case Op::Break:
    return &Last->construct().after();
  case Op::Continue:
    return &Last->construct().first();
  case Op::Fallthrough:
    if (!Parent)
      return nullptr;
    return Parent->isLoop() ? &Parent->first() : &Parent->after();
  default:
    return nullptr;
  }
}

SmallVector<const Block *, 2> Block::successors() const {
  if (Last->is(Op::If))
    return {next(), &Last->construct().firstOfElse()};
  if (const Block *Only = successor())
    return {Only};
  return {};
}
