#include "nir/IR/Shader.h"

using namespace nir;

std::string Function::label() const {
  return ("function '" + Name + "' of " + Owner.label()).str();
}

Context &Shader::context() const { return Owner.context(); }

const Variable *Shader::findBuiltIn(BuiltIn Which, Mode Direction) const {
  for (const Variable *Var : Variables)
    if (Var->Decor.Builtin == Which && Var->VarMode == Direction)
      return Var;
  return nullptr;
}

std::string Shader::label() const {
  return std::string("the ") + nameOf(ShaderStage) + " shader";
}

void Shader::forEachChild(function_ref<void(const IRUnit &)> Visit) const {
  for (const Function *F : Functions)
    Visit(*F);
}

void Pipeline::forEachChild(function_ref<void(const IRUnit &)> Visit) const {
  for (const Shader *S : Shaders)
    Visit(*S);
}
