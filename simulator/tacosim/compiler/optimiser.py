"""LLVM's optimiser, as a program of its own: nothing else can stop it, and some code keeps it busy for ever."""

import os
import pickle
import sys
import threading
import time

import llvmlite.binding as llvm

OUT_OF_TIME = 3  # its exit status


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
    passes.add_refprune_pass()
    passes.run(module, builder)
    sys.stdout.buffer.write(module.as_bitcode())
