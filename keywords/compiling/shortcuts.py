"""Spares numba the work that a process which only fills the cache doesn't need.

These replace parts of numba that are not public, so only `compiler` takes them. If a release of numba
breaks one, that process fails, and the kernels are compiled in the ordinary way.
"""

import operator
from importlib import import_module
from typing import Any

codegen, compiler, cpu, types, typing_context = (
    import_module(f"numba.core.{name}") for name in ("codegen", "compiler", "cpu", "types", "typing.context")
)
llvm = import_module("llvmlite.binding")

# They serve closures, `with`, array expressions and branches on types, which our kernels don't have.
_IDLE_PASSES = {
    "with_lifting", "inline_closure_likes", "dead_branch_prune", "nopython_rewrites", "inline_overloads"
}  # fmt: skip
_INDEXING = (operator.getitem, operator.setitem)


def take() -> None:
    _optimise_only_kernels()
    _remember_types_of_operations()
    _skip_idle_passes()


def _optimise_only_kernels() -> None:
    """numba optimises each step and makes machine code of it, and then does so again in every caller."""
    library = codegen.JITCodeLibrary
    make_code = library._finalize_final_module

    def is_kernel(self: Any) -> bool:
        return self.name == "nrt" or any(
            function.name.startswith("_ZN7cpython") for function in self._final_module.functions
        )

    def shrink(self: Any, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())

    def optimise(self: Any) -> None:
        if is_kernel(self):
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def finish(self: Any) -> None:
        if is_kernel(self):
            make_code(self)
        self._finalized = True

    def stand_in(self: Any, library: Any, *_: Any) -> Any:
        library._ensure_finalized()
        return [].append  # numba only needs a distinct built-in function

    library._optimize_functions = shrink
    library._optimize_final_module, library._finalize_final_module = optimise, finish
    cpu.CPUContext.get_executable = stand_in


def _remember_types_of_operations() -> None:
    """numba tries every meaning of `+` or `[]` again wherever it meets one."""
    resolve, known = typing_context.BaseContext.resolve_function_type, dict[Any, Any]()

    def resolve_once(self: Any, function: Any, arguments: Any, named: Any) -> Any:
        are_numbers = all(isinstance(each, types.Number | types.Boolean) for each in arguments)
        is_indexing = function in _INDEXING and isinstance(arguments[0], types.Array)
        if named or not (are_numbers or is_indexing):
            return resolve(self, function, arguments, named)
        if (key := (function, *arguments)) not in known:
            known[key] = resolve(self, function, arguments, named)
        return known[key]

    typing_context.BaseContext.resolve_function_type = resolve_once


def _skip_idle_passes() -> None:
    define = compiler.DefaultPassBuilder.define_nopython_pipeline

    def define_fewer(state: Any, *arguments: Any) -> Any:
        pipeline = define(state, *arguments)
        if state.func_id.modname.startswith("swkeys."):
            pipeline.passes = [pair for pair in pipeline.passes if pair[0].name() not in _IDLE_PASSES]
            pipeline.finalize()
        return pipeline

    compiler.DefaultPassBuilder.define_nopython_pipeline = staticmethod(define_fewer)
