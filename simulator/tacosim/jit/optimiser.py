"""LLVM's optimiser, as a program of its own: nothing else can stop it, and some code keeps it busy for ever."""

import os
import pickle
import sys
import threading
import time

import llvmlite.binding as llvm

OUT_OF_TIME = 3  # its exit status
CLEANING = "tacosim_cleaning"  # the name of a block that frees lists after an exception
# numba counts a list's references with locked instructions, in case threads share it. Ours never leave one call.
UNLOCKED_COUNTS = """
declare void @NRT_MemInfo_call_dtor(i8*)

define i64 @tacosim_count(i8* %memory, i64 %change) alwaysinline {
  %is_constant = icmp eq i8* %memory, null
  br i1 %is_constant, label %constant, label %counted
constant:
  ret i64 1
counted:
  %place = bitcast i8* %memory to i64*
  %before = load i64, i64* %place
  %after = add i64 %before, %change
  store i64 %after, i64* %place
  ret i64 %after
}

define void @NRT_incref(i8* %memory) alwaysinline {
  call i64 @tacosim_count(i8* %memory, i64 1)
  ret void
}

define void @NRT_decref(i8* %memory) alwaysinline {
  %left = call i64 @tacosim_count(i8* %memory, i64 -1)
  %is_last = icmp eq i64 %left, 0
  br i1 %is_last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(i8* %memory)
  br label %done
done:
  ret void
}
"""


def _unlock_counts(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    """This comes last, since numba drops needless counts only while they are calls."""
    counts = llvm.parse_assembly(UNLOCKED_COUNTS)
    counts.triple, counts.data_layout = module.triple, module.data_layout
    module.link_in(counts)
    for name in ("tacosim_count", "NRT_incref", "NRT_decref"):
        module.get_function(name).linkage = "internal"
    # At level 0, LLVM inlines what it must and does nothing else.
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=0))
    passes = builder.getModulePassManager()
    passes.add_simplify_cfg_pass()
    passes.run(module, builder)


def _end_after(seconds: float) -> None:
    while time.process_time() < seconds:
        time.sleep(0.1)
    os._exit(OUT_OF_TIME)


if __name__ == "__main__":
    bitcode, machine_options, seconds_allowed = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_after, args=[seconds_allowed], daemon=True).start()
    llvm.initialize_native_target()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**machine_options)
    # Loops over seats and moves are too short to repay vectorising, which also takes long to compile.
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.loop_interleaving = False
    tuning.slp_vectorization = True
    builder, module = llvm.create_pass_builder(machine, tuning), llvm.parse_bitcode(bitcode)
    passes = builder.getModulePassManager()
    # One way of dropping reference counts takes for granted that nothing is freed after an exception.
    unwinds = any(block.name.startswith(CLEANING) for function in module.functions for block in function.blocks)
    ways = llvm.RefPruneSubpasses
    passes.add_refprune_pass(ways.ALL & ~ways.FANOUT_RAISE if unwinds else ways.ALL)
    passes.run(module, builder)
    if any(function.name == "NRT_decref" for function in module.functions):
        _unlock_counts(module, machine)
    sys.stdout.buffer.write(module.as_bitcode())
